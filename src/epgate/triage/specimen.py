"""A model with the right value of every tensor, from which smaller ones are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.cases.case import DataSet
from epgate.cases.graph import reads
from epgate.recipes.signature import declare_inputs, declare_outputs
from epgate.tensors.values import Value
from epgate.triage.truth import NoTruthError, Values, evaluate

_FIRST_IR_WITH_PLAIN_INITIALIZERS = 4


@dataclass(frozen=True)
class Specimen:
    model: onnx.ModelProto
    feeds: Sequence[Values]
    values: Sequence[Values]
    """For each feed, what is known to be right. That is every tensor, or at least the outputs."""

    @classmethod
    def evaluated(cls, model: onnx.ModelProto, feeds: Sequence[Values], seconds: float) -> Self | None:
        """For a model whose meaning was changed. Its outputs are declared anew. None if it has no meaning."""
        del model.graph.value_info[:]
        for output in model.graph.output:
            if output.type.HasField("tensor_type"):
                output.ClearField("type")
        try:
            values = evaluate(model, feeds, seconds)
            declare_outputs(model, values)
        except (NoTruthError, ValueError, KeyError, onnx.shape_inference.InferenceError):
            return None
        return cls(model, feeds, values)

    @cached_property
    def nodes(self) -> list[onnx.NodeProto]:
        return list(self.model.graph.node)

    @property
    def outputs(self) -> list[str]:
        return [output.name for output in self.model.graph.output]

    @property
    def elements(self) -> int:
        """How many values it is fed and holds as constants."""
        fed = sum(value.size for feed in self.feeds for value in feed.values() if isinstance(value, np.ndarray))
        return int(fed + sum(np.prod(tensor.dims, dtype=np.int64) for tensor in self.model.graph.initializer))

    def data_sets(self) -> list[DataSet]:
        return [
            DataSet(f"test_data_set_{number}", dict(feed), {name: values[name] for name in self.outputs})
            for number, (feed, values) in enumerate(zip(self.feeds, self.values, strict=True))
        ]

    def with_data_sets(self, numbers: Sequence[int]) -> "Specimen":
        return Specimen(self.model, [self.feeds[n] for n in numbers], [self.values[n] for n in numbers])

    def cut(
        self, nodes: Sequence[onnx.NodeProto], outputs: Sequence[str], *, static: bool = False
    ) -> "Specimen | None":
        """Just these nodes. What the others gave them becomes an input or, if it was constant, an initializer.

        Every tensor keeps its value, so the goldens stay right. `static` gives new inputs the sizes of their data.
        """
        source, made = self.model.graph, {name for node in nodes for name in node.output}
        wanted = dict.fromkeys([*(name for node in nodes for name in reads(node)), *outputs])
        taken = [name for name in wanted if name not in made]
        severed = [name for name in taken if name in self._made]
        if not outputs or not all(name in values for name in (*severed, *outputs) for values in self.values):
            return None
        graph = helper.make_graph(
            nodes,
            source.name or "main",
            [value for value in source.input if value.name in wanted],
            [self._declared.get(name) or onnx.ValueInfoProto(name=name) for name in outputs],
            [tensor for tensor in source.initializer if tensor.name in wanted],
            value_info=[value for value in source.value_info if value.name in made and value.name not in outputs],
            sparse_initializer=[sparse for sparse in source.sparse_initializer if sparse.values.name in wanted],
        )
        domains = {node.domain for node in nodes}
        functions = list(self.model.functions) if domains & {f.domain for f in self.model.functions} else []
        model = onnx.ModelProto(
            ir_version=max(self.model.ir_version, _FIRST_IR_WITH_PLAIN_INITIALIZERS),
            opset_import=self.model.opset_import,
            graph=graph,
            functions=functions,
        )
        try:
            for name in severed:
                self._supply(model.graph, name, static=static)
            names = [value.name for value in model.graph.input]
            feeds = [
                {n: values[n] if n in severed else feed[n] for n in names if n in severed or n in feed}
                for feed, values in zip(self.feeds, self.values, strict=True)
            ]
            declare_inputs(model.graph, feeds)  # type: ignore[arg-type]  # only tensors are left without a type
            declare_outputs(model, self.values)
        except (ValueError, onnx.shape_inference.InferenceError):
            return None
        return Specimen(model, feeds, self.values)

    def _supply(self, graph: onnx.GraphProto, name: str, *, static: bool) -> None:
        value, inferred = self.values[0][name], self._inferred.get(name)
        if not isinstance(value, np.ndarray):
            if inferred is None or not isinstance(value, list):
                raise ValueError(f"{name} has no type that an input could declare")
            graph.input.append(inferred)
        elif name not in self._variable:
            graph.initializer.append(numpy_helper.from_array(value, name))
        elif static:
            graph.input.add(name=name)
        else:  # the optimizer is to know as much of its shape as it did
            dims = inferred.type.tensor_type.shape.dim if inferred else ()
            sizes = [dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None for dim in dims]
            element_type = helper.np_dtype_to_tensor_dtype(value.dtype)
            graph.input.append(helper.make_tensor_value_info(name, element_type, sizes or [None] * value.ndim))

    @cached_property
    def _made(self) -> set[str]:
        return {name for node in self.nodes for name in node.output}

    @cached_property
    def _declared(self) -> Mapping[str, onnx.ValueInfoProto]:
        return {output.name: output for output in self.model.graph.output}

    @cached_property
    def _inferred(self) -> Mapping[str, onnx.ValueInfoProto]:
        graph = onnx.shape_inference.infer_shapes(self.model).graph
        return {value.name: value for value in (*graph.value_info, *graph.output)}

    @cached_property
    def _variable(self) -> set[str]:
        """The values that depend on an input."""
        names = {name for feed in self.feeds for name in feed}
        for node in self.nodes:
            if not names.isdisjoint(reads(node)):
                names.update(node.output)
        return names


def copy_of(model: onnx.ModelProto) -> onnx.ModelProto:
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    return copy


def is_like(one: Value, other: Value) -> bool:
    return isinstance(one, np.ndarray) and isinstance(other, np.ndarray) and one.dtype == other.dtype
