"""Finds where in a graph a failure begins.

Making a tensor an output undoes any fusion across it. So the tensors are read from the graph that the optimizer has
already rewritten, run with the optimizer off, and held against the values that the model gives them by name.
"""

import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from epgate.cases.case import Case
from epgate.cases.metadata import Segment
from epgate.cases.segments import segments_of
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Symptom, Verdict
from epgate.model.edits import with_nodes
from epgate.model.graph import ancestors, reads, sinks, variables_in
from epgate.reference.rounding.tolerances import scaled_to
from epgate.runner import Runner
from epgate.tensors.compare import as_judged, difference, is_quantized
from epgate.tensors.proto import NodeProto
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Value
from epgate.triage.reference_values import Values

_TIGHT = Tolerance(1e-4, 1e-5)


@dataclass(frozen=True)
class Origin:
    node: NodeProto
    tensor: str = ""
    """Empty if the node fails on inputs that are right."""
    detail: str = ""


def locate(runner: Runner, case: Case, settings: Settings, values: Sequence[Values] | None) -> Origin | None:
    """Finds the node where a failure begins, or None if nothing shows one. `values` are the reference's."""
    symptom = runner.symptom(case, settings)
    unoptimized = settings._replace(level=Level.NONE if settings.level else None, disabled=())
    is_optimized = settings.level is not unoptimized.level
    if not values and is_optimized and not case.metadata.refused:
        # A run that gives the goldens tells what lies on the way to them.
        values = _Search(runner, case, unoptimized, []).values(list(case.model.graph.node), everything=True)
    right = values or [data_set.goldens for data_set in case.data_sets]
    rewritten = runner.optimize_once(case, settings).model
    if rewritten and runner.symptom(as_run := case.edited(rewritten), unoptimized) == symptom:
        search = _Search(runner, as_run, unoptimized, right)
    elif is_optimized and (fault := runner.run_once(case, settings).fault) and fault.is_at_load:
        return None
    else:
        search = _Search(runner, case, settings, right)
    origin = search.find(symptom)
    if origin is None and symptom.outcome is Outcome.WRONG and len(case.model.graph.node) == 1:
        return Origin(case.model.graph.node[0])
    if origin is None or not origin.tensor:
        return origin
    computed = {name for node in case.model.graph.node for name in node.output} & variables_in(case.model.graph)
    if computed.isdisjoint(reads(origin.node)):
        return origin
    if not values:  # what the node reads may be wrong already
        return None
    return origin if is_optimized or search.reads_right_values(origin) else _wrong_alone(runner, case, settings, values)


def _wrong_alone(runner: Runner, case: Case, settings: Settings, values: Sequence[Values]) -> Origin | None:
    """Feeds every node the right values, for an error that stays within the case's tolerance until further on."""
    nodes, variables = list(case.model.graph.node), variables_in(case.model.graph)
    producers = {name: node for node in nodes for name in node.output if name in variables}
    tensors = [{name: v for name in producers if isinstance(v := each.get(name), np.ndarray)} for each in values]
    names = [name for name in tensors[0] if len({each[name].ndim if name in each else None for each in tensors}) == 1]
    pairs = zip(case.data_sets, tensors, strict=True)
    data_sets = tuple(replace(each, segments={name: own[name] for name in names}) for each, own in pairs)
    metadata = msgspec.structs.replace(case.metadata, segments=tuple(Segment(output=name) for name in names))
    run = runner.run_once(segments_of(replace(case, data_sets=data_sets, metadata=metadata)), settings)
    for position, name in enumerate(names) if not run.fault else ():
        for outputs, right in zip(run.outputs, tensors, strict=True):
            if found := difference(outputs[position], right[name], _of_one_node(runner, right[name])):
                return Origin(producers[name], name, str(found))
    return None


def _of_one_node(runner: Runner, value: Value) -> Tolerance:
    """What the rounding of a single node excuses. A quantized value may be a step off."""
    if isinstance(value, np.ndarray) and is_quantized(value):
        return Tolerance(0, 1, rms=0.5)
    is_coarse = isinstance(value, np.ndarray) and value.itemsize < 4
    return scaled_to(value, (Tolerance() if is_coarse else _TIGHT).widened(runner.lane.least_tolerance))


@dataclass(frozen=True)
class _Search:
    runner: Runner
    case: Case
    settings: Settings
    expected: Sequence[Values]

    def find(self, symptom: Symptom) -> Origin | None:
        nodes = list(self.case.model.graph.node)
        if symptom.outcome is Outcome.WRONG:
            outputs = [output.name for output in self.case.model.graph.output]
            return self._trace_back(nodes, outputs) or self._first_wrong_end(nodes)
        if not (failing := _shortest(nodes, lambda some: self._fails(some, symptom))):
            return None
        return self._trace_back(failing[:-1], reads(failing[-1])) or Origin(failing[-1])

    def values(self, nodes: Sequence[NodeProto], *, everything: bool) -> list[Values] | None:
        names = sinks(nodes, {name for node in nodes for name in node.output} if everything else ())
        run = self.runner.run_once(self._part(nodes, names), self.settings) if names else None
        return None if run is None or run.fault else [dict(zip(names, each, strict=True)) for each in run.outputs]

    def reads_right_values(self, origin: Origin) -> bool:
        """Whether the node's inputs are right but for rounding, and not just within a wide tolerance."""
        names = reads(origin.node)
        nodes = ancestors(list(self.case.model.graph.node), names)
        return not any(
            difference(got[name], right[name], _of_one_node(self.runner, right[name]))
            for got, right in zip(self.values(nodes, everything=True) or (), self.expected, strict=False)
            for name in names
            if name in got and name in right
        )

    def _trace_back(self, nodes: Sequence[NodeProto], ends: Sequence[str]) -> Origin | None:
        """Follows wrong values back from `ends` to the earliest. Values that lead to no wrong end are ignored."""
        for got, right in zip(self.values(nodes, everything=True) or (), self.expected, strict=False):
            suspects, origin = set(ends), None
            for node in reversed(ancestors(nodes, ends)):
                names = [name for name in node.output if name in suspects]
                found = next((Origin(node, n, d) for n in names if (d := self._difference(n, got, right))), None)
                # A value that the optimizer made up has no expected value, and may hide one that is wrong.
                if found or any(name not in right for name in names):
                    suspects.update(reads(node))
                origin = found or origin
            if origin:
                return origin
        return None

    def _first_wrong_end(self, nodes: Sequence[NodeProto]) -> Origin | None:
        """Cuts the graph short until its end is right, for a failure that hides once its tensors are outputs."""

        def wrong_end(some: Sequence[NodeProto]) -> Origin | None:
            for got, right in zip(self.values(some, everything=False) or (), self.expected, strict=False):
                for node in reversed(some):
                    for name in node.output:
                        if found := self._difference(name, got, right):
                            return Origin(node, name, found)
            return None

        return wrong_end(_shortest(nodes, wrong_end))

    def _fails(self, nodes: Sequence[NodeProto], symptom: Symptom) -> bool:
        part = self._part(nodes, sinks(nodes))
        fault = self.runner.run_once(part, self.settings).fault
        # The checker is not asked, since it objects to any cut whose ends have no declared type.
        return fault is not None and Verdict.of(fault).symptom(part.model) == symptom

    def _difference(self, name: str, got: Values, right: Values) -> str | None:
        if name not in got or name not in right:
            return None
        tolerance = self.runner.tolerance_of(self.case, name)
        expected = right[name]
        if name not in self.case.data_sets[0].goldens:
            tolerance = scaled_to(expected, tolerance)
        elif isinstance(expected, np.ndarray):  # unlike a golden, the reference's value has not been clamped
            expected = as_judged(expected, tolerance)
        return str(found) if (found := difference(got[name], expected, tolerance)) else None

    def _part(self, nodes: Sequence[NodeProto], outputs: Sequence[str]) -> Case:
        return self.case.edited(with_nodes(self.case.model, nodes, outputs))


def _shortest(nodes: Sequence[NodeProto], fails: Callable[[Sequence[NodeProto]], object]) -> Sequence[NodeProto]:
    """The shortest beginning of the graph that fails, or nothing if none does."""
    length = bisect.bisect_left(range(len(nodes) + 1), True, lo=1, key=lambda end: bool(fails(nodes[:end])))
    return nodes[:length] if length <= len(nodes) else ()
