"""Values from a build that the user trusts, which must first agree with itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.cases.case import Case, DataSet
from epgate.cases.metadata import Metadata
from epgate.common.errors import EpgateError
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.model.graph import variables_in
from epgate.runner import Runner
from epgate.runtime.answers import Run
from epgate.tensors.compare import difference, is_inexact
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Value, tensors_in

Trusted: TypeAlias = Callable[[Case], Runner | None]
"""Finds a build that passes a case at level `none`."""

_OF_ITSELF = Tolerance(1e-4, 1e-6)
"""A device may add up in another order on each run."""
_LONGEST_MESSAGE = 900
_FIRST_IR_WITH_PLAIN_INITIALIZERS = 4


class UntrustedError(EpgateError):
    """A build gave no values that could be goldens. The message is a sentence without its subject."""


def run_unoptimized(runner: Runner, case: Case, what: str = "the model") -> Run:
    """Level `none` keeps the bugs of optimizers out of the values."""
    run = runner.run_once(case, Settings(Level.NONE))
    if run.fault:
        where = f" ({run.fault.place})" if run.fault.place else ""
        raise UntrustedError(f"cannot run {what}{where}: {run.fault.message[:_LONGEST_MESSAGE]}")
    return run


def run_steadily(runner: Runner, case: Case, what: str = "the model") -> Run:
    """Runs the case, and again over and over in a fresh process. Raises if any output differs."""
    first = run_unoptimized(runner, case, what)
    runner.worker.renew()
    again = runner.run_once(case, Settings(Level.NONE, repeat_for=0.05))
    if again.fault:
        raise UntrustedError(f"differs from itself on {what}: one run passes, and one gives {again.fault.describe()}")
    for position, outputs in (*enumerate(again.outputs), *again.other_outputs):
        for output, ours, theirs in zip(case.model.graph.output, outputs, first.outputs[position], strict=True):
            if found := difference(ours, theirs, _OF_ITSELF):
                raise UntrustedError(
                    f"differs from itself on {what}: from one run to the next, in {output.name!r}, {found}"
                )
    return first


def count_nans(value: Value) -> int:
    return sum(int(np.isnan(tensor).sum()) for tensor in tensors_in(value) if is_inexact(tensor))


def is_finite(value: Value) -> bool:
    return all(np.isfinite(tensor).all() for tensor in tensors_in(value) if is_inexact(tensor))


class Lender:
    """Runs single nodes of a case on a trusted build, for a reference that lacks them."""

    def __init__(self, runner: Runner, case: Case) -> None:
        self.runner, self._case = runner, case
        self.lent: dict[str, str] = {}
        """The op of each node that was run, by its first output."""

    def __call__(self, node: onnx.NodeProto, values: Mapping[str, Any]) -> Sequence[Value]:
        names = [name for name in node.output if name]
        what, alone = f"the {node.op_type} node {node.name or names[0]!r}", self._alone(node, names, values)
        [outputs] = (run_unoptimized if names[0] in self.lent else run_steadily)(self.runner, alone, what).outputs
        if (nans := count_nans(list(outputs))) and is_finite(dict(values)):
            raise UntrustedError(f"gives {nans:,} NaNs in {what}, whose inputs are all finite")
        self.lent[names[0]] = node.op_type
        given = dict(zip(names, outputs, strict=True))
        return [given.get(name) for name in node.output]

    def again(self, node: onnx.NodeProto, values: Mapping[str, Any]) -> Sequence[Value]:
        """For an edited model. If the reference fails there on any other node, the edit is invalid."""
        if next(filter(None, node.output)) not in self.lent:
            raise ValueError(f"the reference fails on {node.op_type}")
        return self(node, values)

    def _alone(self, node: onnx.NodeProto, outputs: Sequence[str], values: Mapping[str, Any]) -> Case:
        """A case of one node. Its constants stay constants, since some kernels take them in no other way."""
        fed = {name: v for name, v in values.items() if name not in self._constants or not isinstance(v, np.ndarray)}
        graph = onnx.GraphProto(
            name="node",
            node=[node],
            input=[helper.make_value_info(name, _type_of(value)) for name, value in fed.items()],
            output=[onnx.ValueInfoProto(name=name) for name in outputs],
            initializer=[numpy_helper.from_array(value, name) for name, value in values.items() if name not in fed],
        )
        whole = self._case.model
        version = max(whole.ir_version, _FIRST_IR_WITH_PLAIN_INITIALIZERS)
        model = onnx.ModelProto(ir_version=version, opset_import=whole.opset_import, graph=graph)
        stated = Metadata(session=self._case.metadata.session)
        return replace(self._case.edited(model, [DataSet("its inputs", fed, {})]), metadata=stated)

    @cached_property
    def _constants(self) -> set[str]:
        graph = self._case.model.graph
        named = {*(tensor.name for tensor in graph.initializer), *(n for node in graph.node for n in node.output)}
        return named - variables_in(graph)


def _type_of(value: Value) -> onnx.TypeProto:
    if isinstance(value, np.ndarray):
        return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
    if not (isinstance(value, list) and value and isinstance(value[0], np.ndarray)):
        raise TypeError("only tensors and sequences of them can be passed to one node")
    element = helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(value[0].dtype), None)
    return helper.make_sequence_type_proto(element)
