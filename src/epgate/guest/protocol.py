"""The messages between epgate and a worker. Both sides of the pipe import this module."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from epgate.common.vocabulary import Level


Task = Literal["run", "refuse", "optimize", "time", "weigh"]
"""`refuse` runs data sets that must each raise, and goes on after one does. `weigh` measures the memory of a run."""


class Settings(NamedTuple):
    """How a case is run."""

    level: Level | None = None
    """None on a runtime without levels. A worker gets its name."""
    disabled: Collection[str] = ()
    """Optimizers that are switched off."""
    threads: int = 1
    """Cases run side by side, one to a core. Zero leaves the number, and every other option, to the runtime."""
    loading: Literal["path", "bytes", "links", "reload", "ort-format"] = "path"
    """`links` is a path in a model hub's cache. The last two save the optimized model, and load that."""
    calling: Literal["run", "binding", "refill"] = "run"
    """`refill` overwrites the inputs after each run, and reads the outputs after the last."""
    repeat_for: float = 0
    """The seconds for which the data sets are run again, to bring out a race."""
    provider_options: Mapping[str, Any] = {}
    """Those beyond the lane's."""
    log: bool = False
    """The runtime says what its optimizer does."""
    is_profiled: bool = False
    """The runtime tells which ops it ran, as it does unasked wherever it may fall back."""
    keeps_graph: bool = False
    """The answer to a run has the optimized model too."""
    core: int | None = None
    """The one core on which a session is timed, once it is loaded."""
    mode: str | None = None
    """The mode that these settings belong to."""


class Model(NamedTuple):
    path: str
    data_files: tuple[tuple[str, str], ...] = ()
    """The model's name and the path of each file of external data, if a runtime may not reach them all."""
    is_large: bool = False
    """Memory is to be taken as it is needed, and not ahead."""
    session: Mapping[str, Any] = {}
    """The entries of the session's configuration that the case needs."""
    dimensions: Mapping[str, int] = {}
    """The sizes to which it fixes symbolic dimensions."""


class Request(NamedTuple):
    """One task on one case. The worker sends an `Answer` for each of the settings."""

    task: Task
    model: Model
    settings: Sequence[Settings]
    inputs: Sequence[dict[str, Any]] = ()
    """Of each data set, packed."""
    seconds: float = 0
    """For how long to time each data set."""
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
    release: str = ""
    """The version of the runtime that found a model too new."""


class Answer(NamedTuple):
    fault: Fault | None = None
    outputs: Sequence[Any] = ()
    """Of each data set that ran, packed."""
    other_outputs: Sequence[tuple[int, Any]] = ()
    """What a repeat gave in other bits than the first run, each with the position of its data set."""
    changed_inputs: Sequence[tuple[int, str]] = ()
    """The inputs that the runtime wrote to, each with the position of its data set."""
    answered: int | None = None
    """The position of the first data set that was to be refused, and was not."""
    placement: dict[str, list[str]] | None = None
    """The ops that each provider ran."""
    log: str = ""
    model: bytes | None = None
    """The optimized model."""
    ops: Sequence[str] = ()
    """The optimized graph's ops, from a runtime that writes no model."""
    times: Sequence[tuple[float, float]] = ()
    """The wall and the CPU seconds of the loading, and then of each data set's fastest run."""
    memory: Sequence[int] = ()
    """At their peaks, the bytes that the session held, that the whole process held, and that the session reserved."""


class Died(NamedTuple):
    """A forked worker has ended. Its parent starts another once it is sent `RESTART`."""

    status: int


DESCRIBE, KERNELS, RESTART, QUIT = "describe", "kernels", "restart", "quit"

MESSAGES = {each.__name__: each for each in (Settings, Model, Request, Fault, Answer, Died)}
