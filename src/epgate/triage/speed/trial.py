"""One case on two builds: a quick screen of all that is timed of it, and then rounds for what looks different."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from epgate.cases.case import Case
from epgate.common.files import MIB
from epgate.common.vocabulary import Level, Outcome
from epgate.judging import speed
from epgate.judging.speed import Ratio, Round, duration, figure
from epgate.judging.verdict import Verdict
from epgate.runtime.failure import Failure, Kind
from epgate.triage.speed.timing import SideFailedError, Stopwatch
from epgate.triage.speed.workloads import Workload, label_of

_SCREENING_TURNS = 3
_SECONDS_TO_SCREEN, _SECONDS_TO_CONFIRM = 0.0003, 0.001  # for each data set in a turn
_MORE_FOR_A_WHOLE_CASE = 5
_SUSPECTS = (1, 2)  # that are confirmed: of a slower base, and of a slower candidate
_OTHERS = ("the candidate's", "the base's")


@dataclass
class Measure:
    """The loading or one data set of a workload, seen from the side that took longer."""

    workload: int
    step: int
    """0 is the loading."""
    label: str
    side: int
    screened: Ratio
    rounds: list[Round] = field(default_factory=list)

    @property
    def least(self) -> float:
        return speed.LEAST_OF_A_RUN if self.step else speed.LEAST_OF_A_LOAD

    @property
    def is_open(self) -> bool:
        """Whether another round could confirm it."""
        is_borne_out = not self.rounds or speed.slowdown(self.rounds, self.least, speed.DOUBTFUL) is not None
        return is_borne_out and len(self.rounds) < speed.ROUNDS

    @property
    def confirmed(self) -> Ratio | None:
        return speed.slowdown(self.rounds, self.least) if len(self.rounds) == speed.ROUNDS else None


class Trial:
    """It keeps figures and no data, since thousands wait for their rounds."""

    def __init__(self, level: Level | None, stopwatch: Stopwatch) -> None:
        self._level, self._stopwatch = level, stopwatch
        self._longest: Measure | None = None
        self._failed: dict[int, Verdict] = {}
        self._heavier: dict[int, tuple[float, str]] = {}
        self.suspects: list[Measure] = []

    @property
    def is_timed(self) -> bool:
        return self._longest is not None

    def screen(self, workloads: Sequence[Workload]) -> None:
        found = [measure for at, each in enumerate(workloads) for measure in self._screened(at, each)]
        runs = [measure for measure in found if measure.side and measure.step] or [m for m in found if m.side]
        self._longest = max(runs, key=lambda measure: measure.screened.theirs, default=None)
        for side, most in enumerate(_SUSPECTS):
            own = [
                measure
                for measure in found
                if measure.side == side and speed.is_suspect(measure.screened, measure.least)
            ]
            self.suspects += sorted(own, key=lambda measure: -measure.screened.ratio)[:most]

    def play_a_round(self, workloads: Sequence[Workload]) -> None:
        measures = [measure for measure in self.suspects if measure.is_open]
        for at in dict.fromkeys(measure.workload for measure in measures):
            workload, case = workloads[at], workloads[at].make()
            try:
                turns = [self._turn(workload, case, _SECONDS_TO_CONFIRM) for _ in range(speed.TURNS)]
            except SideFailedError as error:
                self._failed[error.side], self.suspects = error.verdict, []
                return
            for measure in (measure for measure in measures if measure.workload == at):
                played: list[Round] = [[turn[measure.step] for turn in turns]]
                measure.rounds += played if measure.side else speed.mirrored(played)

    def weigh(self, case: Case) -> None:
        """Memory hardly varies, so a difference is weighed once more and then stands."""
        found: dict[tuple[int, speed.MemoryRule], tuple[int, int]] = {}
        for is_first in (True, False):
            try:
                figures = self._stopwatch.weights(case, self._level) if is_first or found else []
            except SideFailedError as error:
                self._failed[error.side] = error.verdict
                return
            found = {
                (side, rule): (pair[1 - side], pair[side])
                for rule, pair in zip(speed.MEMORY_RULES, figures, strict=False)
                for side in (0, 1)
                if rule.is_broken_by(pair[1 - side], pair[side]) and (is_first or (side, rule) in found)
            }
        for (side, rule), (theirs, ours) in found.items():
            ratio, sizes = ours / max(theirs, MIB), f"{ours // MIB:,} MiB against {theirs // MIB:,} MiB"
            self._heavier.setdefault(
                side, (ratio, f"more memory: {figure(ratio)}x {_OTHERS[side]} {rule.what} ({sizes})")
            )

    def verdicts(self) -> tuple[Verdict, Verdict]:
        """Whichever side is slower is `wrong`, so that a speed-up reads as a fix. A slowdown outweighs one."""
        if self._failed or self._longest is None:
            alone = Verdict(Outcome.PASS, "not timed, since the other side failed")
            return self._failed.get(0, alone), self._failed.get(1, alone)
        for side in (1, 0):
            confirmed = [(found, m) for m in self.suspects if m.side == side and (found := m.confirmed)]
            if side in self._heavier:
                ratio, said = self._heavier[side]
                slow, fast = (
                    Verdict.of(Failure(Kind.SLOWER, said)),
                    Verdict(Outcome.PASS, f"{figure(1 / ratio)}x the memory"),
                )
            elif confirmed:
                found, measure = max(confirmed, key=lambda pair: pair[0].ratio)
                slow = Verdict.of(
                    Failure(Kind.SLOWER, f"slower: {_said(found, measure, side)}"), time_ratio=found.ratio
                )
                fast = _passed(_inverse(found), measure, 1 - side)
            else:
                continue
            return (fast, slow) if side else (slow, fast)
        measure = next((m for m in self.suspects if m.side and not m.rounds), self._longest)
        again = [
            pair
            for m in self.suspects
            if (m.workload, m.step, m.side) == (measure.workload, measure.step, 1)
            for each in m.rounds
            for pair in each
        ]
        found = speed.best_ratio(again) if again else measure.screened
        return _passed(_inverse(found), measure, 0), _passed(found, measure, 1)

    def _screened(self, at: int, workload: Workload) -> list[Measure]:
        """One turn, and more while something looks different. Each step gives a measure for each side."""
        case, turns, measures = workload.make(), [], list[Measure]()
        what = [label_of(case)] * workload.is_enlarged + [f"{workload.threads} threads"] * (workload.threads > 1)
        steps = [
            "loading",
            *(each.name if workload.is_enlarged or len(case.data_sets) > 1 else "" for each in case.data_sets),
        ]
        for _ in range(_SCREENING_TURNS):
            try:
                turns.append(self._turn(workload, case, _SECONDS_TO_SCREEN))
            except SideFailedError as error:
                if error.side or not workload.is_enlarged:  # the base need not take what was made of its case
                    self._failed[error.side] = error.verdict
                return []
            ratios = [speed.best_ratio([turn[step] for turn in turns]) for step in range(len(steps))]
            measures = [
                Measure(
                    at, step, ", ".join(filter(None, [*what, steps[step]])), side, found if side else _inverse(found)
                )
                for step, found in enumerate(ratios)
                for side in (0, 1)
            ]
            if not any(speed.is_suspect(measure.screened, measure.least) for measure in measures):
                break
        return measures

    def _turn(self, workload: Workload, case: Case, seconds: float) -> Round:
        longer = 1 if case.folder.corpus else _MORE_FOR_A_WHOLE_CASE
        return self._stopwatch.turn(case, self._level, workload.threads, seconds * longer)


def _inverse(found: Ratio) -> Ratio:
    return Ratio(1 / found.ratio, found.ours, found.theirs)


def _said(found: Ratio, measure: Measure, side: int) -> str:
    times = f"{duration(found.ours)} against {duration(found.theirs)}"
    return f"{figure(found.ratio)}x {_OTHERS[side]} time ({times}){f': {measure.label}' if measure.label else ''}"


def _passed(found: Ratio, measure: Measure, side: int) -> Verdict:
    is_large = found.ratio >= speed.LARGE and found.ours - found.theirs >= measure.least
    return Verdict(Outcome.PASS, "not confirmed: " * is_large + _said(found, measure, side), time_ratio=found.ratio)
