"""Finds where in a graph a failure begins.

Making a tensor an output undoes any fusion across it. So the tensors are read from the graph that the optimizer has
already rewritten, run with the optimizer off, and held against the values that the model gives them by name.
"""

import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from epgate.cases.case import Case
from epgate.cases.graph import ancestors, reads, sinks
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Symptom, Verdict
from epgate.runner import Runner
from epgate.tensors.compare import as_judged, difference
from epgate.tensors.proto import ModelProto, NodeProto
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Value
from epgate.triage.truth import Values


@dataclass(frozen=True)
class Site:
    node: NodeProto
    tensor: str = ""
    """Empty if the node fails on inputs that are right."""
    detail: str = ""


def locate(
    runner: Runner, case: Case, level: Level | None, disabled: Sequence[str], truth: Sequence[Values] | None
) -> Site | None:
    """`truth` has the right values of each data set. None is returned if it is the optimizer itself that fails."""
    symptom = runner.symptom(case, Settings(level, disabled))
    plain = Level.NONE if level else None
    known = truth or _from_the_unoptimized(runner, case, level) or [data_set.goldens for data_set in case.data_sets]
    rewritten = runner.optimize_once(case, Settings(level, disabled)).model
    if rewritten and runner.symptom(as_run := case.edited(rewritten), Settings(plain)) == symptom:
        return _Search(runner, as_run, plain, (), known).site(symptom)
    if level is not plain and (fault := runner.run_once(case, Settings(level, disabled)).fault) and fault.is_at_load:
        return None
    return _Search(runner, case, level, disabled, known).site(symptom)


def _from_the_unoptimized(runner: Runner, case: Case, level: Level | None) -> list[Values] | None:
    """Where the reference is of no help, a run that gives the goldens tells what lies on the way to them."""
    if level in (None, Level.NONE):
        return None
    return _Search(runner, case, Level.NONE, (), []).values(list(case.model.graph.node), everything=True)


@dataclass(frozen=True)
class _Search:
    runner: Runner
    case: Case
    level: Level | None
    disabled: Sequence[str]
    truth: Sequence[Values]

    def site(self, symptom: Symptom) -> Site | None:
        nodes = list(self.case.model.graph.node)
        if symptom.outcome is Outcome.WRONG:
            outputs = [output.name for output in self.case.model.graph.output]
            return self._origin(nodes, outputs) or self._first_wrong_end(nodes)
        if not (failing := _shortest(nodes, lambda some: self._fails(some, symptom))):
            return None
        return self._origin(failing[:-1], reads(failing[-1])) or Site(failing[-1])

    def values(self, nodes: Sequence[NodeProto], *, everything: bool) -> list[Values] | None:
        names = sinks(nodes, {name for node in nodes for name in node.output} if everything else ())
        run = self.runner.run_once(self._part(nodes, names), Settings(self.level, self.disabled)) if names else None
        return None if run is None or run.fault else [dict(zip(names, each, strict=True)) for each in run.outputs]

    def _origin(self, nodes: Sequence[NodeProto], ends: Sequence[str]) -> Site | None:
        """Back from a wrong end, for as long as the values are wrong. What is off a little elsewhere is no matter."""
        for got, right in zip(self.values(nodes, everything=True) or (), self.truth, strict=False):
            suspects, site = set(ends), None
            for node in reversed(ancestors(nodes, ends)):
                names = [name for name in node.output if name in suspects]
                found = next((Site(node, n, d) for n in names if (d := self._difference(n, got, right))), None)
                # A value that the optimizer made up has no truth, and may hide one that is wrong.
                if found or any(name not in right for name in names):
                    suspects.update(reads(node))
                site = found or site
            if site:
                return site
        return None

    def _first_wrong_end(self, nodes: Sequence[NodeProto]) -> Site | None:
        """If the failure hides once its tensors are outputs, the graph is cut short instead."""

        def wrong_end(some: Sequence[NodeProto]) -> Site | None:
            for got, right in zip(self.values(some, everything=False) or (), self.truth, strict=False):
                for node in reversed(some):
                    for name in node.output:
                        if found := self._difference(name, got, right):
                            return Site(node, name, found)
            return None

        return wrong_end(_shortest(nodes, wrong_end))

    def _fails(self, nodes: Sequence[NodeProto], symptom: Symptom) -> bool:
        part = self._part(nodes, sinks(nodes))
        fault = self.runner.run_once(part, Settings(self.level, self.disabled)).fault
        # The checker is not asked, since it objects to any cut whose ends have no declared type.
        return fault is not None and Verdict.of(fault).symptom(part.model) == symptom

    def _difference(self, name: str, got: Values, right: Values) -> str | None:
        if name not in got or name not in right:
            return None
        tolerance = self.runner.tolerance_of(self.case)
        expected = right[name]
        if name not in self.case.data_sets[0].goldens:
            tolerance = _scaled(tolerance, expected)
        elif isinstance(expected, np.ndarray):  # unlike a golden, the reference's value has not been clamped
            expected = as_judged(expected, tolerance)
        return str(found) if (found := difference(got[name], expected, tolerance)) else None

    def _part(self, nodes: Sequence[NodeProto], outputs: Sequence[str]) -> Case:
        model = ModelProto()
        model.CopyFrom(self.case.model)
        declared = {value.name: value for value in (*self.case.model.graph.value_info, *self.case.model.graph.output)}
        del model.graph.node[:], model.graph.output[:]
        model.graph.node.extend(nodes)
        for name in outputs:
            output = model.graph.output.add(name=name)
            if name in declared:
                output.CopyFrom(declared[name])
        return self.case.edited(model)


def _shortest(nodes: Sequence[NodeProto], fails: Callable[[Sequence[NodeProto]], object]) -> Sequence[NodeProto]:
    """The shortest beginning of the graph that fails, or nothing if none does."""
    length = bisect.bisect_left(range(len(nodes) + 1), True, lo=1, key=lambda end: bool(fails(nodes[:end])))
    return nodes[:length] if length <= len(nodes) else ()


def _scaled(tolerance: Tolerance, value: Value) -> Tolerance:
    """A case's `atol` is meant for its outputs, and a value on the way to them may be far larger."""
    if not isinstance(value, np.ndarray) or "float" not in value.dtype.name:
        return tolerance
    rtol, atol = tolerance.bounds(value.dtype)
    sizes = np.abs(value.astype(np.float64))
    return Tolerance(rtol, atol * float(sizes[np.isfinite(sizes)].max(initial=1)))
