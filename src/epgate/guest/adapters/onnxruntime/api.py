"""What the adapter needs of one of ONNX Runtime's APIs: that for Python, for C or for JavaScript."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Protocol

from ...protocol import Model

DISABLED_OPTIMIZERS = "optimization.disable_specified_optimizers"
LOG_INFO, LOG_ERRORS = 1, 3


class Options(NamedTuple):
    """Those of one session. What is None is left to the runtime."""

    level: str | None
    threads: int | None
    entries: Mapping[str, str]
    provider_options: Mapping[str, str]
    disabled: Collection[str] = ()
    log: bool = False
    from_bytes: bool = False
    has_arena: bool | None = None
    profile_prefix: str = ""
    saved_to: str = ""

    def with_disabled_as_an_entry(self) -> dict[str, str]:
        return {**self.entries, **({DISABLED_OPTIMIZERS: ";".join(sorted(self.disabled))} if self.disabled else {})}


class Loaded(Protocol):
    def run(self, inputs: dict[str, Any]) -> list[Any]: ...

    def run_bound(self, inputs: dict[str, Any]) -> list[Any]:
        """Through one IOBinding that serves every run. Outputs are bound anew, since a bound one keeps its shape."""

    def end_profiling(self) -> str:
        """The path of the profile."""


class Api(Protocol):
    version: str
    folder: str
    """Where its native libraries are."""

    def providers(self) -> list[str]: ...

    def describe(self) -> dict[str, Any]:
        """`libraries`, and whatever else it can tell of what `Adapter.describe` gives."""

    def kernels(self) -> list[str]: ...

    def register(self, library: str) -> bool:
        """Loads the lane's provider as a plugin, and says whether it has a device."""

    def load(self, model: Model, options: Options) -> Loaded: ...
