"""Which cases ran the code that a pick touches, and what became of them."""

from collections.abc import Iterable

from msgspec.structs import replace

from epgate.cases.index import Exercised
from epgate.results.changes import Change, Comparison
from epgate.results.picks import PickRow, Reach, Touches
from epgate.triage.compare.exercised import exercised_on_both, exercised_on_either
from epgate.triage.compare.sides import Side


class Coverer:
    """Of one comparison."""

    def __init__(self, comparison: Comparison, base: Side, candidate: Side) -> None:
        self._comparison, self._machine = comparison, candidate.results.machine
        self.lanes = (candidate.build.lane, *candidate.build.extends)
        self._on_both, self._on_either = exercised_on_both(base, candidate), exercised_on_either(base, candidate)

    def with_reach(self, pick: PickRow, touches: Touches) -> PickRow:
        pick = replace(pick, touches=touches, introduced=self._introduced_by(pick.pr))
        is_a_providers = bool({*touches.lanes} & {*self.lanes} - {"cpu"}) and not touches.ops
        if self._is_elsewhere(touches):
            return replace(pick, reach=Reach.ELSEWHERE)
        if not (touches.ops or touches.optimizers or is_a_providers):
            reach = Reach.SHARED_CODE if touches.shared else Reach.NO_RUNTIME_CODE if touches.outside else Reach.UNKNOWN
            return replace(pick, reach=reach)

        def runs_it(case: Exercised) -> bool:
            return is_a_providers or not (
                case.ops.isdisjoint(touches.ops) and case.optimizers.isdisjoint(touches.optimizers)
            )

        def touched(cases: Iterable[str]) -> tuple[str, ...]:
            return tuple(name for name in dict.fromkeys(cases) if runs_it(self._on_either[name]))

        exercised = tuple(name for name, case in self._on_both.items() if runs_it(case))
        ran = {name for case in exercised for names in self._on_both[case] for name in names}
        changes = self._comparison.changes
        return replace(
            pick,
            reach=Reach.EXERCISED if exercised else Reach.NOT_EXERCISED,
            exercised=exercised,
            missed=tuple(name for name in (*touches.ops, *touches.optimizers) if name not in ran),
            broken=touched(row.case for row in changes if row.change is Change.BROKEN),
            fixed=touched(row.case for row in changes if row.change in (Change.FIXED, Change.NEWLY_SUPPORTED)),
            drifted=touched(row.case for row in self._comparison.drift),
        )

    def _is_elsewhere(self, touches: Touches) -> bool:
        is_other_lane = bool(touches.lanes) and {*touches.lanes}.isdisjoint(self.lanes)
        here = f"{self._machine.system} {' '.join(self._machine.cpu_features)}".lower()
        return is_other_lane or (
            bool(touches.cpus)
            and not any(name.lower() in here for name in touches.cpus)
            and not (touches.source == "commit" and touches.lanes)
        )

    def _introduced_by(self, pr: int) -> tuple[str, ...]:
        issues = self._comparison.results.known_issues
        broken = (
            row.known
            for finding in self._comparison.findings
            if finding.change is Change.BROKEN
            for row in finding.rows
        )
        return tuple(
            name for name in dict.fromkeys(broken) if name and name in issues and pr in issues[name].introduced_by
        )
