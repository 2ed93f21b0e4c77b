"""What a build gives for a case."""

from collections.abc import Sequence
from dataclasses import dataclass

from epgate.cases.case import Case
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.runtime.failure import Failure
from epgate.tensors.proto import GraphProto, ModelProto
from epgate.tensors.values import Value


@dataclass(frozen=True, slots=True)
class Placement:
    """The ops that ran, as the optimizer left them. A partition that a provider compiled counts as one op."""

    provider: str
    here: frozenset[str]
    elsewhere: dict[str, str]
    """By op, the other provider that ran it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """One session of one case."""

    settings: Settings = Settings()  # noqa: RUF009 - it is immutable
    fault: Failure | None = None
    placement: Placement | None = None
    """None where nothing ran, and on a lane that cannot fall back."""
    log: str = ""
    """What the runtime said of its work, if it was asked to."""

    @property
    def level(self) -> Level | None:
        return self.settings.level

    @property
    def mode(self) -> str | None:
        return self.settings.mode


@dataclass(frozen=True, slots=True, kw_only=True)
class Run(Attempt):
    outputs: Sequence[Sequence[Value]]
    """Of each data set, as far as it got."""
    other_outputs: Sequence[tuple[int, Sequence[Value]]] = ()
    """What a repeat gave in other bits, each with the position of its data set."""
    changed_inputs: Sequence[tuple[int, str]] = ()
    """The inputs that the runtime wrote to, each with the position of its data set."""
    accepted: int | None = None
    """The position of a data set that this session had to refuse, and answered."""
    least_tolerance: tuple[float, float] = (0, 0)
    """The `rtol` and `atol` of a lane that has less precision."""
    optimized: bytes | None = None
    """The model that ran, if the settings asked for it."""
    segments: "tuple[Run, Case] | None" = None
    """The run of the case's segments under the same settings, and those segments as a case."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Optimized(Attempt):
    graph: GraphProto
    """What the optimizer made of the model. After a fault, it is empty."""
    model: ModelProto | None = None
    """The model around the graph, from a runtime that writes one."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Measured(Attempt):
    times: Sequence[tuple[float, float]]
    """The wall and the CPU seconds of the loading, and then of each data set's fastest run."""
    memory: Sequence[int]
    """At their peaks, the bytes that the session held, that the whole process held, and that the session reserved."""
