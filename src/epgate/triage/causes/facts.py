"""What is true of a reduced failure, in the words that the triggers of known issues are written in."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import onnx

from epgate.cases.case import Case
from epgate.cases.weights import editable
from epgate.model.graph import graphs_in, nodes_in, reads
from epgate.reference.evaluator import Reference
from epgate.triage.causes.fingerprint import FailedRun, circumstances_of, family_of

_LONGEST_TO_SPELL = 8
_LARGEST_IN_7_BITS = 64
_INPUTS_TOLD_OF = 4
"""At least, so that an input which is left out at the end counts as omitted."""


def facts_of(failure: FailedRun, optimizers: Sequence[str], op: str) -> set[str]:
    """`op` is where it begins, if no optimizer cures it. With only some facts a `!` could hold, so then it has none."""
    case, verdict = editable(failure.case), failure.verdict
    assert verdict.failure
    try:
        of_the_values = _of_the_values(case)
    except Exception:  # the reference may lack an op, and an op may raise anything
        return set()
    return {
        *(f"by={name}" for name in [*map(family_of, optimizers)] or [op]),
        *(f"is={name}" for name in (verdict.outcome, verdict.failure.kind)),
        *(f"has={name.replace(' ', '-')}" for name in circumstances_of(case, failure.settings.mode)),
        f"says={verdict.detail}",
        *_of_the_graph(case.model.graph),
        *of_the_values,
    }


def _of_the_graph(main: onnx.GraphProto) -> Iterator[str]:
    graphs, nodes = list(graphs_in(main)), list(nodes_in(main))
    sources = {value.name: "input" for graph in graphs for value in graph.input} | {"": "omitted"}
    sources |= {tensor.name: "constant" for graph in graphs for tensor in graph.initializer}
    sources |= {name: "constant" if n.op_type == "Constant" else n.op_type for n in nodes for name in n.output if name}
    readers = Counter(name for node in nodes for name in {*node.input})
    outputs = {value.name for graph in graphs for value in graph.output}
    in_subgraphs = {name for node in nodes for name in {*reads(node)} - {*node.input}}
    yield from (f"{node.op_type}.in=subgraph" for graph in graphs if graph is not main for node in graph.node)
    for node in nodes:
        yield node.op_type
        yield from (f"{node.op_type}.{each.name}={_spelled(each)}" for each in node.attribute)
        for position, name in enumerate([*node.input, *[""] * (_INPUTS_TOLD_OF - len(node.input))]):
            yield f"{node.op_type}.{position}={sources.get(name, 'constant')}"
        for name in filter(None, node.output):
            is_read = name in readers
            uses = {
                "tapped": is_read and name in outputs,
                "shared": readers[name] > 1,
                "subgraph": name in in_subgraphs,
            }
            yield from (f"{node.op_type}.out={use}" for use, is_so in uses.items() if is_so)


def _spelled(attribute: onnx.AttributeProto) -> str:
    if attribute.type == attribute.STRING:
        return attribute.s.decode(errors="replace")
    alone = {attribute.INT: attribute.i, attribute.FLOAT: attribute.f}.get(attribute.type)
    numbers = attribute.ints if alone is None else [alone]
    return ",".join(f"{number:g}" for number in numbers)


def _of_the_values(case: Case) -> set[str]:
    """What each node is given, in subgraphs too."""
    facts: set[str] = set()
    first: dict[str, Any] = {}

    def watch(node: onnx.NodeProto, run: Callable[..., tuple[Any, ...]], inputs: Sequence[Any]) -> tuple[Any, ...]:
        for position, value in enumerate(inputs):
            where = f"{node.op_type}.{position}"
            facts.update(f"{where}={each}" for each in _properties(value))
            if isinstance(value, np.ndarray) and not np.array_equal(value, first.setdefault(where, value)):
                facts.add(f"{where}=unlike")
        results = run(*inputs)
        if node.op_type == "Resize":
            facts.update(_of_a_resize(node, inputs, results[0].shape))
        return results

    reference = Reference(case.model, watch)
    for data_set in case.data_sets:
        first.clear()
        reference.outputs(data_set.inputs)
    return facts


def _of_a_resize(node: onnx.NodeProto, inputs: Sequence[Any], shape: Sequence[int]) -> Iterator[str]:
    """Which axes change their length, and whether the box crops one that does not."""
    is_resized = [before != after for before, after in zip(inputs[0].shape, shape, strict=True)]
    yield from (f"Resize.0=resized-{axis}" for axis, is_so in enumerate(is_resized) if is_so)
    if len(inputs) > 2 and (roi := inputs[1]) is not None:  # in opset 10 the second input is the scales
        axes = next((each.ints for each in node.attribute if each.name == "axes"), range(len(shape)))
        boxes = zip(axes, roi, roi[len(axes) :], strict=False)
        if any(not is_resized[axis] and (start, end) != (0, 1) for axis, start, end in boxes):
            yield "Resize.1=on-unchanged-axis"


def _properties(given: object) -> Iterator[str]:
    if not isinstance(given, np.ndarray | np.generic):
        return
    value = np.asarray(given)
    yield from (value.dtype.name, f"rank{value.ndim}", {0: "empty", 1: "single"}.get(value.size, "several"))
    if value.dtype == np.int8 and (np.abs(value.astype(int)) > _LARGEST_IN_7_BITS).any():
        yield "full-int8"
    if value.dtype.kind in "fiu" and 0 < value.size <= _LONGEST_TO_SPELL:
        yield ",".join(f"{number:g}" for number in value.flat)
