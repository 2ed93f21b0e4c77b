"""Runs a new case on a build, with the judge that `run` uses, and says what a disagreement may mean."""

from collections.abc import Iterator
from dataclasses import dataclass

from epgate.builds.lanes import DEFAULT_LANE
from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.common.vocabulary import Level, Outcome
from epgate.judging.outputs import judge_outputs
from epgate.judging.verdict import Slot, Verdict, Verdicts
from epgate.reports import shell
from epgate.runner import Runner
from epgate.runtime.messages import gist_of


@dataclass(frozen=True)
class Confirmation:
    build: str
    verdicts: dict[Slot, Verdict]
    refusal: str = ""
    """The error with which the build refused a case that it must refuse."""

    @property
    def agrees(self) -> bool:
        return all(verdict.outcome is Outcome.PASS for verdict in self.verdicts.values())

    def warning(self, source: str | None, case_path: str) -> Iterator[str]:
        """Describes the first failure and what to do about it. `source` gave the goldens, if there are any."""
        (level, mode), verdict = next(pair for pair in self.verdicts.items() if pair[1].outcome is not Outcome.PASS)
        at = f" in the mode {mode}" if mode else f" at level {level}" if level else ""
        explain = shell.join(
            ["epgate", "explain", case_path, "--build", self.build, *(["--mode", mode] if mode else [])]
        )
        if source is None:
            yield f"{self.build} does not refuse the case: {verdict.outcome}{at}: {verdict.detail}"
            yield "If that is the bug that the case is for, all is well. If the case is valid, leave out --refused."
            return
        if verdict.outcome is not Outcome.WRONG:
            yield f"{self.build} does not confirm the goldens: {verdict.outcome}{at}: {verdict.detail}"
            if verdict.outcome.is_failure:
                yield f"If the inputs are valid for this model, that is a bug in the build: {explain}"
            return
        yield f"{source} and {self.build} disagree{at}: {verdict.detail}"
        if mode:
            yield f"They agree without that mode, so suspect the build: {explain}"
        elif level not in (None, Level.NONE):
            yield f"They agree at level none, so suspect an optimizer: {explain}"
        else:
            yield f"If this is the bug that the case is for, all is well. To find the node: {explain}"
            yield "If the build is right, add it again with --force, and a wider --atol or --goldens-from that build."


def confirm(installation: Installation, label: str, case: Case, timeout: float) -> Confirmation:
    """Runs the case at every level, and in the modes that `run` will try by default."""
    verdicts = Verdicts()
    with Runner(installation, timeout) as runner:
        runs = runner.run(case)
        runs += runner.run_modes(case) if case.metadata.modes and installation.lane.name == DEFAULT_LANE else []
    for run in runs:
        verdicts.record(run.level, judge_outputs(run, case), run.mode)
    return Confirmation(label, verdicts.recorded, next((gist_of(run.fault.message) for run in runs if run.fault), ""))
