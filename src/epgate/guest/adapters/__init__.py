"""What the worker needs of a runtime.

Each runtime has a folder here. Its `__init__.py` states its `capabilities` and imports no runtime, so that epgate can
read them. Its `adapter.py` has a class `Adapter` that is made from the lane.
"""

from __future__ import annotations

import importlib
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from ..protocol import Answer, Fault, Model, Settings


class Capabilities(NamedTuple):
    """What a runtime can do with one provider."""

    levels: bool = False
    """It has optimization levels, and optimizers that can be switched off."""
    fallback: bool = False
    """It may hand nodes to another provider, and tells where each one ran."""
    forking: bool = False
    """It starts no thread as it is imported, so a worker can be a fork of a process that has imported it."""
    modes: bool = False
    """It can be used in every way that `Settings` describes, but for saving."""
    but_modes: tuple[str, ...] = ()
    """The modes that its API has no way to ask for."""
    saving: bool = False
    """It can save any model that it has optimized."""
    graphs: bool = True
    """It may show what its optimizer made of a model."""
    files: bool = True
    """It opens a model's external data itself."""


class FaultError(Exception):
    """A failure of the runtime that the adapter has classified."""

    def __init__(
        self,
        kind: Literal["error", "no-kernel", "too-new", "crash"],
        message: str,
        stage: Literal["load", "optimize"] | None = None,
        release: str = "",
    ) -> None:
        super().__init__(message)
        self.fault = Fault(kind, message, stage=stage, release=release)


class Session(Protocol):
    def run(self, inputs: dict[str, Any]) -> list[Any]:
        """Every output of the graph, in order."""

    def placement(self) -> dict[str, list[str]] | None:
        """After the last run, the ops that each provider ran. None if nothing can run anywhere else."""


class Adapter(Protocol):
    def describe(self) -> dict[str, Any]:
        """`version`, `providers`, `libraries` (the paths of the runtime's native code), and perhaps its `ops`.

        It may add the `folder` of its package, and its `interface`: a text for each public name and each schema. An
        adapter that can list the provider's kernels also has a method `kernels`.
        """

    def load(self, model: Model, settings: Settings, *, is_timed: bool) -> Session:
        """A session that is ready to run. One that is timed keeps no track of where its nodes run."""

    def optimize(self, model: Model, settings: Settings) -> Answer:
        """The graph as the runtime has rewritten it: an ONNX `model`, or else the names of its `ops`."""


@lru_cache(maxsize=None)
def runtimes() -> list[str]:
    return sorted(file.parent.name.replace("_", "-") for file in Path(__file__).parent.glob("*/adapter.py"))


@lru_cache(maxsize=None)
def capabilities_of(runtime: str, provider: str, api: str) -> Capabilities:
    stated: Capabilities = importlib.import_module(_package_of(runtime)).capabilities(provider, api)
    return stated


def adapter_for(lane: dict[str, Any]) -> Adapter:
    """Imports the lane's runtime."""
    adapter: Adapter = importlib.import_module(f"{_package_of(lane['runtime'])}.adapter").Adapter(lane)
    return adapter


def _package_of(runtime: str) -> str:
    return f"{__name__}.{runtime.replace('-', '_')}"
