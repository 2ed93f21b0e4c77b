"""A verdict, and the list that a suite records them in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from epgate.common.vocabulary import Level, Outcome
from epgate.judging.evidence import FailureEvidence
from epgate.runtime.failure import Failure, Kind
from epgate.tensors.proto import ModelProto
from epgate.tensors.values import Value


class Symptom(NamedTuple):
    """What two verdicts must share to be the same, when the graph was edited between them."""

    outcome: Outcome
    message: str
    off_provider: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    detail: str = ""
    failure: Failure | None = None
    """Every verdict but a pass has one. By default it is the outcome and the detail."""
    off_provider: bool = False
    """It is wrong, but the provider under test did not run what the case is about."""
    time_ratio: float | None = None
    evidence: Callable[[], FailureEvidence] | None = field(default=None, compare=False, repr=False)
    """Gathers what a report shows of the failure. Only a verdict that becomes a row pays for it."""
    outputs: Sequence[Sequence[Value]] | None = field(default=None, compare=False, repr=False)
    """Of a pass: what each data set gave."""

    def __post_init__(self) -> None:
        if self.outcome is not Outcome.PASS and self.failure is None:
            object.__setattr__(self, "failure", Failure.stated(self.outcome, self.detail))

    @classmethod
    def of(cls, failure: Failure, **more: Any) -> Self:
        return cls(failure.outcome, failure.describe(), failure, **more)

    @property
    def too_new(self) -> bool:
        """It is `unsupported` only because the model's opset or IR version is newer than the build."""
        return self.failure is not None and self.failure.kind is Kind.TOO_NEW

    def symptom(self, model: ModelProto) -> Symptom:
        telling = self.failure if self.outcome in (Outcome.ERROR, Outcome.CRASH) else None
        return Symptom(self.outcome, telling.symptom(model) if telling else "", self.off_provider)


PASS = Verdict(Outcome.PASS)


class Slot(NamedTuple):
    """What tells the rows of one check of one case apart."""

    level: Level | None
    mode: str | None = None


@dataclass(slots=True)
class Verdicts:
    """The verdicts of one check of one case on one build. Each becomes a row of the results."""

    recorded: dict[Slot, Verdict] = field(default_factory=dict)

    def record(self, level: Level | None, verdict: Verdict, mode: str | None = None) -> None:
        """Of several verdicts at one level and in one mode, the first that is no pass stands."""
        if self.recorded.get(Slot(level, mode), PASS).outcome is Outcome.PASS:
            self.recorded[Slot(level, mode)] = verdict
