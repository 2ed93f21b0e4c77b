"""What the worker needs of a runtime. `RUNTIME_adapter.py` has a class `Adapter` that is made from the lane."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

# Why a runtime did not give outputs.
ERROR = "error"
REFUSED = "refused"  # at load, even with no optimization: either the runtime is wrong, or the model is invalid
NO_KERNEL = "no-kernel"
TOO_NEW = "too-new"  # the model's opset or IR version
CRASH = "crash"  # of a process that the adapter started


class RuntimeFaultError(Exception):
    """A failure of the runtime, with its kind."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Setup(NamedTuple):
    """How a model is to be loaded."""

    model: str
    level: str | None
    """None for a runtime without levels."""
    options: dict[str, Any]
    """Provider options beyond the lane's."""
    disabled: tuple[str, ...] = ()
    """Optimizers that are switched off."""
    log: bool = False
    """Say on stderr what the optimizer does."""
    profile: bool = True
    """Keep track of where each node runs, which costs time."""
    is_large: bool = False
    """Memory is to be taken as it is needed, and not ahead."""
    data_files: tuple[tuple[str, str], ...] = ()
    """The model's name and the path of each file of external data, if a runtime may not reach them all."""


class Session(Protocol):
    def run(self, inputs: dict[str, Any]) -> list[Any]:
        """Every output of the graph, in order."""

    def placement(self) -> dict[str, list[str]] | None:
        """After the last run, the ops that each provider ran. None if nothing can run anywhere else."""


class Adapter(Protocol):
    def describe(self) -> dict[str, Any]:
        """`version`, `providers`, and `libraries`: the paths of the runtime's native code."""

    def load(self, setup: Setup) -> Session:
        """A session that is ready to run."""

    def optimize(self, setup: Setup) -> dict[str, Any]:
        """The graph as the runtime has rewritten it: an ONNX `model` as bytes, or else the names of its `ops`."""
