"""Evaluates any graph."""

import importlib
import itertools
import pkgutil
import warnings
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import inliner
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from epgate.model.edits import copy_of
from epgate.model.graph import nodes_in, nodes_of, reads
from epgate.model.weights import with_weights_as_inputs
from epgate.reference import ops
from epgate.reference.loop import Loop
from epgate.reference.registry import OPS, Call, ReferenceOp
from epgate.reference.scan import Scan
from epgate.reference.size_limit import BROADCASTING, checked_for_size
from epgate.reference.sparse import densified
from epgate.reference.stock import ROUNDED_ONCE, run_stock_in_float64
from epgate.tensors.values import Value


@dataclass(frozen=True)
class TracedCall:
    """One node that an op of our own evaluated."""

    op: ReferenceOp
    node: onnx.NodeProto
    call: Call
    outputs: Sequence[Any]


Hook: TypeAlias = Callable[[onnx.NodeProto, Callable[..., tuple[Any, ...]], Sequence[Any]], tuple[Any, ...]]
"""Stands in for each node, in subgraphs too. It gets the node, the function that evaluates it, and its inputs."""

Borrow: TypeAlias = Callable[[onnx.NodeProto, Mapping[str, Any]], Sequence[Any]]
"""Gives the outputs of a node of the main graph that the reference lacks or fails on, from the values that it reads."""

_UNKNOWN = "epgate", "Unknown"
_trace: ContextVar[list[TracedCall] | None] = ContextVar("trace", default=None)


class Reference:
    """What the spec says that a model gives."""

    def __init__(
        self,
        model: onnx.ModelProto,
        hook: Hook | None = None,
        *,
        weights: Mapping[str, Value] | None = None,
        borrow: Borrow | None = None,
    ) -> None:
        """`weights` are the values of external initializers, which are then not read."""
        self._outputs, self._weights = [output.name for output in model.graph.output], weights or {}
        model = with_weights_as_inputs(model, self._weights)
        if model.functions:  # the evaluator would run their bodies with the stock ops
            model = inliner.inline_local_functions(model)
        nodes, ready = list(model.graph.node), densified(_with_every_output_named(model))
        if borrow:
            _set_aside(ready, unknown_ops(ready))
        self._evaluator = ReferenceEvaluator(ready, new_ops=_new_ops())
        _keep_own_initializers(self._evaluator)
        _install(checked_for_size, self._evaluator, BROADCASTING)
        if borrow:
            for each, node in zip(self._evaluator.rt_nodes_, nodes, strict=True):
                each.run = partial(_run_or_borrow, each.run, each.onnx_node, partial(borrow, node))
        if hook:
            _install(hook, self._evaluator)

    def tensors(self, inputs: Mapping[str, Value], trace: list[TracedCall] | None = None) -> dict[str, Value]:
        """Every value of the main graph, by name. `trace` collects what our own ops did."""
        token = _trace.set(trace)
        try:
            with _quietly():
                values: Any = self._evaluator.run(None, {**self._weights, **inputs}, intermediate=True)
        finally:
            _trace.reset(token)
        return {name: _as_value(value) for name, value in values.items() if name}

    def outputs(self, inputs: Mapping[str, Value], trace: list[TracedCall] | None = None) -> dict[str, Value]:
        """The graph's outputs, in order."""
        values = self.tensors(inputs, trace)
        return {name: values[name] for name in self._outputs}

    def compute(self, inputs: Mapping[str, Value], names: Sequence[str] | None = None) -> dict[str, Value]:
        """Some values, by default the outputs. It runs only the nodes that they need, and keeps nothing longer."""
        names = self._outputs if names is None else names
        steps, needed = [], set(names)
        for each, read in reversed(self._reads):
            if not needed.isdisjoint(each.output):
                steps.append((each, (read | {*each.output}) - needed))
                needed |= read
        values: dict[str, Any] = {"": None, **self._evaluator.rt_inits_, **self._weights, **inputs}
        with _quietly():
            for each, last_used in reversed(steps):
                context = {"context": values} if each.need_context() else {}
                values.update(zip(each.output, each.run(*(values[n] for n in each.input), **context), strict=False))
                for name in last_used:
                    values.pop(name, None)
        return {name: _as_value(values[name]) for name in names}

    @cached_property
    def _reads(self) -> list[tuple[Any, set[str]]]:
        return [(each, set(reads(each.onnx_node))) for each in self._evaluator.rt_nodes_]


def unknown_ops(model: onnx.ModelProto) -> set[tuple[str, str]]:
    """The domain and name of each op that the reference lacks. Each is loaded alone, since it stops at the first."""
    local, unknown = {(function.domain, function.name) for function in model.functions}, set()
    for key, node in {(node.domain, node.op_type): node for node in nodes_of(model)}.items():
        if key in local or any(attribute.HasField("g") for attribute in node.attribute):
            continue
        try:
            Reference(onnx.ModelProto(opset_import=model.opset_import, graph=onnx.GraphProto(node=[node])))
        except Exception as error:  # one node out of its graph may lack much else, such as types
            if isinstance(error, NotImplementedError) or "No implementation" in str(error):
                unknown.add(key)
    return unknown


def _set_aside(model: onnx.ModelProto, unknown: set[tuple[str, str]]) -> None:
    """Replaces each node that has an unknown op in it with one that loads, and raises when it is run."""
    model.opset_import.add(domain=_UNKNOWN[0], version=1)
    for node in model.graph.node:
        if any((each.domain, each.op_type) in unknown for each in nodes_in(onnx.GraphProto(node=[node]))):
            node.CopyFrom(
                onnx.NodeProto(domain=_UNKNOWN[0], op_type=_UNKNOWN[1], input=reads(node), output=node.output)
            )


def _run_or_borrow(
    run: Callable[..., Any], node: onnx.NodeProto, borrow: Callable[..., Sequence[Any]], *inputs: Any, **more: Any
) -> tuple[Any, ...]:
    with suppress(Exception):  # an op may raise anything
        return tuple(run(*inputs, **more))
    values = {**more.get("context", {}), **dict(zip(node.input, inputs, strict=True))}
    return tuple(borrow({name: _as_value(values[name]) for name in reads(node)}))


def _run_unknown(node: onnx.NodeProto, call: Call) -> Sequence[Any]:
    raise NotImplementedError


@contextmanager
def _quietly() -> Iterator[None]:
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        yield


def own_ops() -> Mapping[tuple[str, str], ReferenceOp]:
    """Every op that a module under `ops/` defines, by domain and name."""
    for module in pkgutil.walk_packages(ops.__path__, f"{ops.__name__}."):
        importlib.import_module(module.name)
    return OPS


def _install(hook: Hook, evaluator: ReferenceEvaluator, only: Container[str] | None = None) -> None:
    def hooked(node: onnx.NodeProto, run: Callable[..., Any], *inputs: Any, **more: Any) -> tuple[Any, ...]:
        return hook(node, partial(run, **more), inputs)

    for graph in (evaluator, *_subgraphs(evaluator)):
        for each in graph.rt_nodes_:
            if only is None or each.onnx_node.op_type in only:
                each.run = partial(hooked, each.onnx_node, each.run)


def _keep_own_initializers(evaluator: ReferenceEvaluator) -> None:
    """Makes a subgraph's initializer shadow an outer value of its name. ONNX's evaluator takes the outer one."""

    def without(own: set[str], run: Callable[..., Any], names: Any, given: Mapping[str, Any], **more: Any) -> Any:
        return run(names, {name: value for name, value in given.items() if name not in own}, **more)

    for graph in _subgraphs(evaluator):
        if own := graph.rt_inits_.keys() - {*graph.input_names}:
            graph.run = partial(without, own, graph.run)


def _subgraphs(evaluator: ReferenceEvaluator) -> Iterator[Any]:
    for each in evaluator.rt_nodes_:
        for graph in (
            getattr(each, attribute.name) for attribute in each.onnx_node.attribute if attribute.HasField("g")
        ):
            yield graph
            yield from _subgraphs(graph)


def _as_value(value: Any) -> Value:
    if isinstance(value, list):
        return [_as_value(element) for element in value]
    if value is None or isinstance(value, dict):
        return value
    array = np.asarray(value)
    return array.astype(object) if array.dtype.kind == "U" else array


def _with_every_output_named(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy with names for omitted outputs. The evaluator would pass those on as omitted inputs."""
    copy, numbers = copy_of(model), itertools.count()
    for node in nodes_in(copy.graph):
        while node.output and not node.output[-1]:
            node.output.pop()
        node.output[:] = [name or f"omitted output {next(numbers)}" for name in node.output]
    return copy


@cache
def _new_ops() -> list[type[OpRun]]:
    own = own_ops()
    return [
        Loop,
        Scan,
        _op_class(*_UNKNOWN, _run_unknown),
        *(_op_class(domain, name, _run_own) for domain, name in own),
        *(_op_class("", name, _run_rounded_once) for name in ROUNDED_ONCE if ("", name) not in own),
    ]


def _run_own(node: onnx.NodeProto, call: Call) -> Sequence[Any]:
    op = OPS[node.domain, node.op_type]
    outputs = [_as_value(value) for value in op(call)[: len(node.output)]]
    if (trace := _trace.get()) is not None:
        trace.append(TracedCall(op, node, call, outputs))
    return outputs


def _run_rounded_once(node: onnx.NodeProto, call: Call) -> Sequence[Any]:
    return run_stock_in_float64(node, call.opset, call.inputs)


def _op_class(domain: str, name: str, run: Callable[[onnx.NodeProto, Call], Sequence[Any]]) -> type[OpRun]:
    def _run(self: OpRun, *inputs: Any, **attributes: Any) -> tuple[Any, ...]:
        call = Call(inputs, attributes, self.run_params["opsets"][domain], len(self.onnx_node.output))
        return tuple(run(self.onnx_node, call))

    # With no schema, the evaluator fills in no defaults. It would take those of the newest opset.
    return type(name, (OpRun,), {"op_domain": domain, "op_schema": None, "_run": _run})
