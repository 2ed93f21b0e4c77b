"""A verdict, and the list that a suite records them in."""

from collections.abc import Callable
from dataclasses import dataclass, field

from epgate.common.vocabulary import Level, Outcome
from epgate.judging.evidence import FailureEvidence


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    detail: str = ""
    too_new: bool = False
    """It is `unsupported` only because the model's opset or IR version is newer than the build."""
    off_provider: bool = False
    """It is wrong, but the provider under test did not run what the case is about."""
    evidence: Callable[[], FailureEvidence] | None = field(default=None, compare=False, repr=False)
    """Gathers what a report shows of the failure. Only a verdict that becomes a row pays for it."""


PASS = Verdict(Outcome.PASS)


@dataclass(slots=True)
class Verdicts:
    """The verdicts of one check of one case on one build. Each becomes a row of the results."""

    by_level: dict[Level | None, Verdict] = field(default_factory=dict)

    def record(self, level: Level | None, verdict: Verdict) -> None:
        """Of several verdicts at one level, the first that is no pass stands."""
        if self.by_level.get(level, PASS).outcome is Outcome.PASS:
            self.by_level[level] = verdict
