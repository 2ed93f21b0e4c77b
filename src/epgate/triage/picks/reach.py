"""Which cases ran the code that a pick touches, and what became of them."""

from collections.abc import Iterable

from msgspec.structs import replace

from epgate.cases.index import Exercised
from epgate.results.changes import Change, Comparison
from epgate.results.drift import DriftRow, Moved
from epgate.results.picks import PickRow, Reach, Touches
from epgate.triage.compare.exercised import exercised_on_both, exercised_on_either
from epgate.triage.compare.sides import Side

_NOTHING = Exercised(frozenset(), frozenset())


class Tracer:
    """Traces the changes of one comparison to the picks that touch their code."""

    def __init__(self, comparison: Comparison, base: Side, candidate: Side) -> None:
        self._comparison, self.machine = comparison, candidate.results.machine
        self.lanes = (candidate.build.lane, *candidate.build.extends)
        self._on_both, self._on_either = exercised_on_both(base, candidate), exercised_on_either(base, candidate)
        kernels = (row.what.split() for row in comparison.package if row.what.startswith("kernel "))
        self._with_other_kernels = {name.rpartition(".")[2] for _, name, _ in kernels}

    def with_reach(self, pick: PickRow, touches: Touches) -> PickRow:
        pick = replace(pick, touches=touches, introduced=self._introduced_by(pick.pr))
        if touches.is_elsewhere(self.lanes, self.machine):
            return replace(pick, reach=Reach.ELSEWHERE)
        if not (touches.ops or touches.optimizers or self._is_a_whole_provider(touches)):
            reach = Reach.SHARED_CODE if touches.shared else Reach.NO_RUNTIME_CODE if touches.outside else Reach.UNKNOWN
            return replace(pick, reach=reach)

        def changed(*kinds: Change) -> tuple[str, ...]:
            rows = (row for row in self._comparison.changes if row.change in kinds)
            return _each_once(
                r.case
                for r in rows
                if self._touches(touches, self._code_behind(r.case, of_the_graph=r.check == "rewrites"))
            )

        exercised = tuple(name for name, case in self._on_both.items() if self._touches(touches, case))
        ran = {name for case in exercised for names in self._on_both[case] for name in names}
        pick = replace(
            pick,
            reach=Reach.EXERCISED if exercised else Reach.NOT_EXERCISED,
            exercised=exercised,
            missed=tuple(name for name in (*touches.ops, *touches.optimizers) if name not in ran),
            broken=changed(Change.BROKEN),
            fixed=changed(Change.FIXED, Change.NEWLY_SUPPORTED),
        )
        return replace(pick, drifted=_each_once(row.case for row in self._comparison.drift if self.explains(pick, row)))

    def explains(self, pick: PickRow, row: DriftRow) -> bool:
        """A kernel that ran on one side alone has moved nothing: whatever chose it has."""
        code = self._code_behind(row.case, of_the_graph=row.what is Moved.GRAPH)
        ops = code.ops & (self._on_both.get(row.case, _NOTHING).ops | self._with_other_kernels)
        return pick.reach in (Reach.EXERCISED, Reach.NOT_EXERCISED) and self._touches(
            pick.touches, code._replace(ops=ops)
        )

    def _code_behind(self, case: str, *, of_the_graph: bool) -> Exercised:
        """An op changes a graph only by gaining or losing a kernel."""
        code = self._on_either.get(case, _NOTHING)
        return code._replace(ops=code.ops & self._with_other_kernels) if of_the_graph else code

    def _touches(self, touches: Touches, code: Exercised) -> bool:
        is_apart = code.ops.isdisjoint(touches.ops) and code.optimizers.isdisjoint(touches.optimizers)
        return not is_apart or self._is_a_whole_provider(touches)

    def _is_a_whole_provider(self, touches: Touches) -> bool:
        return not touches.ops and any(lane in self.lanes and lane != "cpu" for lane in touches.lanes)

    def _introduced_by(self, pr: int) -> tuple[str, ...]:
        issues, findings = self._comparison.results.known_issues, self._comparison.findings
        known = _each_once(row.known or "" for each in findings if each.change is Change.BROKEN for row in each.rows)
        return tuple(name for name in known if name in issues and pr in issues[name].introduced_by)


def _each_once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
