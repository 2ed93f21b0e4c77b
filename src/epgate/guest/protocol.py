"""The messages between epgate and a worker. Both sides of the pipe import this module."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from epgate.common.vocabulary import Level


class Settings(NamedTuple):
    """How a case is run."""

    level: Level | None = None
    """None on a runtime without levels. A worker gets its name."""
    disabled: Collection[str] = ()
    """Optimizers that are switched off."""
    threads: int = 1
    """Cases run side by side, one to a core, and starting a thread pool costs more than most of them do."""
    loading: Literal["path", "bytes"] = "path"
    provider_options: Mapping[str, Any] = {}
    """Those beyond the lane's."""
    log: bool = False
    """The runtime says what its optimizer does."""


class Model(NamedTuple):
    path: str
    data_files: tuple[tuple[str, str], ...] = ()
    """The model's name and the path of each file of external data, if a runtime may not reach them all."""
    is_large: bool = False
    """Memory is to be taken as it is needed, and not ahead."""


class Request(NamedTuple):
    """One task on one case. The worker sends an `Answer` for each of the settings."""

    task: Literal["run", "optimize", "time"]
    model: Model
    settings: Sequence[Settings]
    inputs: Sequence[dict[str, Any]] = ()
    """Of each data set, packed."""
    seconds: float = 0
    """For how long to time it."""
    memory: int = 0
    """The bytes that the worker may allocate. Zero is no limit."""


LOADING = 0
"""The first step of a task. Step k runs the k-th data set, and the step after the last ends the session."""


class Fault(NamedTuple):
    """Why a runtime gave no outputs."""

    kind: Literal["error", "no-kernel", "too-new", "crash"]
    message: str
    step: int = LOADING
    stage: Literal["load", "optimize"] | None = None
    """Where the adapter knows more than the step tells."""


class Answer(NamedTuple):
    fault: Fault | None = None
    outputs: Sequence[Any] = ()
    """Of each data set that ran, packed."""
    placement: dict[str, list[str]] | None = None
    """The ops that each provider ran."""
    log: str = ""
    model: bytes | None = None
    """The optimized model."""
    ops: Sequence[str] = ()
    """The optimized graph's ops, from a runtime that writes no model."""
    times: Sequence[tuple[float, float]] = ()
    """The wall and the CPU seconds of each pass through the data sets."""


class Died(NamedTuple):
    """A forked worker has ended. Its parent starts another once it is sent `RESTART`."""

    status: int


DESCRIBE, RESTART, QUIT = "describe", "restart", "quit"

MESSAGES = {each.__name__: each for each in (Settings, Model, Request, Fault, Answer, Died)}
