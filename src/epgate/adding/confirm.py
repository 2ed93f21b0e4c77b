"""Holds a new case against a build, with the judge that `run` uses, and says what a disagreement may mean."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from epgate.builds.lane_files import load_lanes
from epgate.builds.resolve import Installation, resolve
from epgate.builds.spec import parse_spec
from epgate.cases.case import Case
from epgate.common.progress import Notify
from epgate.common.vocabulary import Level, Outcome
from epgate.engine.build_probe import make_ready
from epgate.judging.outputs import judge_outputs
from epgate.judging.verdict import Verdict
from epgate.reports import shell
from epgate.results.schema import BuildRecord
from epgate.runtime.worker import Build
from epgate.triage.one_build import refuse_range


@dataclass(frozen=True)
class Opinion:
    build: str
    verdicts: dict[Level | None, Verdict]

    @property
    def agrees(self) -> bool:
        return all(verdict.outcome is Outcome.PASS for verdict in self.verdicts.values())

    def warning(self, source: str, case_path: str) -> Iterator[str]:
        """`source` gave the goldens."""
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


def one_build(text: str, python: str | None, config: Path | None, notify: Notify) -> tuple[Installation, BuildRecord]:
    refuse_range(text, config, f"add takes one build, but {text} is a range")
    spec = parse_spec(text, load_lanes(config))
    return make_ready(resolve([spec], python, notify)[0][0])


def opinion_of(installation: Installation, label: str, case: Case, timeout: float) -> Opinion:
    case = case.on(installation.lane.least_tolerance)
    with closing(Build(installation, list(Level), timeout)) as build:
        return Opinion(label, {run.level: judge_outputs(run, case) for run in build.run(case)})
