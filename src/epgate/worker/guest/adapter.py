"""What the worker needs of a runtime."""

from __future__ import annotations

from typing import Any, Protocol

# Why a runtime did not give outputs.
ERROR = "error"
REFUSED = "refused"  # at load, even with no optimization: either the runtime is wrong, or the model is invalid
NO_KERNEL = "no-kernel"
TOO_NEW = "too-new"  # the model's opset or IR version


class RuntimeFaultError(Exception):
    """A failure of the runtime, with its kind."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Session(Protocol):
    def run(self, inputs: dict[str, Any]) -> list[Any]:
        """Every output of the graph, in order."""


class Adapter(Protocol):
    def describe(self) -> dict[str, Any]:
        """`version`, `providers`, and `libraries`: the paths of the runtime's native code."""

    def load(self, model: str, level: str) -> Session: ...

    def optimize(self, model: str, level: str) -> bytes:
        """The model as the runtime has rewritten it."""
