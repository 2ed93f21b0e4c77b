"""A model with the right value of every tensor, from which smaller ones are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.cases.case import DataSet
from epgate.model.declare import declare_inputs, declare_outputs
from epgate.model.edits import part_of, undeclare_outputs
from epgate.model.graph import descendants, reads
from epgate.reference.evaluator import Borrow
from epgate.tensors.values import Array
from epgate.triage.reference_values import NoReferenceError, Values, evaluate


@dataclass(frozen=True)
class EvaluatedModel:
    model: onnx.ModelProto
    feeds: Sequence[Values]
    values: Sequence[Values]
    """For each feed, what is known to be right. That is every tensor, or at least the outputs."""
    weights: Mapping[str, Array]
    """The initializers that stay in their files."""
    borrow: Borrow | None = None

    def edited(self, model: onnx.ModelProto, feeds: Sequence[Values], seconds: float) -> Self | None:
        """Evaluates a model that computes something else, and declares its outputs anew. None if it is invalid."""
        undeclare_outputs(model.graph)
        weights = {t.name: self.weights[t.name] for t in model.graph.initializer if t.data_location == t.EXTERNAL}
        try:
            values = evaluate(model, feeds, weights, seconds, self.borrow)
            declare_outputs(model, values)
        except (NoReferenceError, ValueError, KeyError, onnx.shape_inference.InferenceError):
            return None
        whole = replace(self, model=model, feeds=feeds, values=values)
        return whole.cut(whole.nodes, whole.outputs)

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

    def with_data_sets(self, numbers: Sequence[int]) -> Self:
        return replace(self, feeds=[self.feeds[n] for n in numbers], values=[self.values[n] for n in numbers])

    def cut(self, nodes: Sequence[onnx.NodeProto], outputs: Sequence[str], *, static: bool = False) -> Self | None:
        """Keeps these nodes. What the others gave them becomes an input or, if it was constant, an initializer.

        Every tensor keeps its value, so the goldens stay right. `static` gives new inputs the sizes of their data.
        """
        others = {name for node in self.nodes for name in node.output} - {n for node in nodes for n in node.output}
        wanted = dict.fromkeys([*(name for node in nodes for name in reads(node)), *outputs])
        severed = [name for name in wanted if name in others]
        if not outputs or not all(name in values for name in (*severed, *outputs) for values in self.values):
            return None
        model = part_of(self.model, nodes, outputs)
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
        return replace(self, model=model, feeds=feeds)

    def _supply(self, graph: onnx.GraphProto, name: str, *, static: bool) -> None:
        """Adds an input or an initializer for a value whose node was cut away."""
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
    def _inferred(self) -> Mapping[str, onnx.ValueInfoProto]:
        graph = onnx.shape_inference.infer_shapes(self.model).graph
        return {value.name: value for value in (*graph.value_info, *graph.output)}

    @cached_property
    def _variable(self) -> set[str]:
        """The values that depend on an input."""
        return descendants(self.nodes, (name for feed in self.feeds for name in feed))
