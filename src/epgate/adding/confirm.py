"""Runs a new case on a build, with the judge that `run` uses, and says what a disagreement may mean."""

from collections.abc import Iterator
from dataclasses import dataclass

from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.common.vocabulary import Level, Outcome
from epgate.judging.outputs import judge_outputs
from epgate.judging.verdict import Verdict
from epgate.reports import shell
from epgate.runner import Runner


@dataclass(frozen=True)
class Confirmation:
    build: str
    verdicts: dict[Level | None, Verdict]

    @property
    def agrees(self) -> bool:
        return all(verdict.outcome is Outcome.PASS for verdict in self.verdicts.values())

    def warning(self, source: str, case_path: str) -> Iterator[str]:
        """Describes the first failure and what to do about it. `source` gave the goldens."""
        level, verdict = next(pair for pair in self.verdicts.items() if pair[1].outcome is not Outcome.PASS)
        at = f" at level {level}" if level else ""
        explain = shell.join(["epgate", "explain", case_path, "--build", self.build])
        if verdict.outcome is not Outcome.WRONG:
            yield f"{self.build} does not confirm the goldens: {verdict.outcome}{at}: {verdict.detail}"
            if verdict.outcome.is_failure:
                yield f"If the inputs are valid for this model, that is a bug in the build: {explain}"
            return
        yield f"{source} and {self.build} disagree{at}: {verdict.detail}"
        if level not in (None, Level.NONE):
            yield f"They agree at level none, so suspect an optimizer: {explain}"
        else:
            yield f"If this is the bug that the case is for, all is well. To find the node: {explain}"
            yield "If the build is right, add it again with --force, and a wider --atol or --goldens-from that build."


def confirm(installation: Installation, label: str, case: Case, timeout: float) -> Confirmation:
    with Runner(installation, timeout) as runner:
        return Confirmation(label, {run.level: judge_outputs(run, case) for run in runner.run(case)})
