"""What a lane is. `lanes.toml` defines ours, and a user's configuration file adds more."""

import math
from typing import Literal, TypeAlias

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from epgate.common.cache import cache_root
from epgate.common.machine import CPU_FEATURES
from epgate.common.versions import in_range, parse_range, release_of
from epgate.common.vocabulary import Level
from epgate.guest.adapters import Capabilities, capabilities_of, runtimes

DEFAULT_LANE = "cpu"
_CACHE = "{cache}"

Options: TypeAlias = dict[str, str | bool | int | float]
Api: TypeAlias = Literal["python", "c", "minimal-c", "node", "web"]
Need: TypeAlias = Literal["linux", "x86_64", "nvidia", "vulkan"]


class LaneTolerance(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The least that a lane with less precision allows every float, whatever a case states."""

    rtol: float
    atol: float
    reason: str

    def __post_init__(self) -> None:
        if not (0 <= self.rtol < 1 and 0 <= self.atol < math.inf and self.reason.strip()):
            raise ValueError("a tolerance needs a reason, an `rtol` from 0 to below 1, and a finite `atol`")


class When(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Options that replace the lane's on some releases."""

    versions: str
    options: Options

    def __post_init__(self) -> None:
        parse_range(self.versions)


class Emulator(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """QEMU's user mode, with one of its models of a CPU."""

    architecture: Literal["x86_64", "aarch64"]
    model: str


class DefaultCases(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a lane runs of the corpus when nothing is asked for. A case needs a family and an op, of those stated."""

    reason: str
    families: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    """The families whose generated cases count too."""
    levels: tuple[Level, ...] = ()


class Lane(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    file: str
    """Where it is defined."""
    extends: tuple[str, ...] = ()
    """The lanes that it builds on, nearest first. Their known issues and contracts hold for it too."""

    runtime: str = "onnxruntime"
    api: Api = "python"
    location: str = ""
    """Once the lane is on a build that is no Python package: the library, or the folder of the npm package."""
    provider: str = ""
    then: tuple[str, ...] = ()
    options: Options = {}
    when: tuple[When, ...] = ()
    profile_options: dict[Literal["min", "opt", "max"], str] = {}
    session: Options = {}
    plugin: str = ""
    command: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    tolerance: LaneTolerance | None = None
    corpus_memory_gib: int = 0
    """What the worker may allocate for a case of a corpus, which is tiny. Zero is no limit."""
    isolate: tuple[str, ...] = ()
    """Ops whose results depend on what the process ran before. A case that has one gets a new worker."""
    infers_shapes: bool = False
    """The provider wants a shape declared for every tensor, so each model is given those that ONNX infers."""
    default_cases: DefaultCases | None = None

    package: str = "onnxruntime"
    version: str = ""
    """The pinned release or, once the lane is on a build, that build's."""
    debian: str = ""
    build: str = ""
    requires: tuple[str, ...] = ()
    needs: tuple[Need, ...] = ()
    environment: dict[str, str] = {}
    launcher: tuple[str, ...] = ()
    emulator: Emulator | None = None
    cpu_features: tuple[str, ...] = ()
    """Those that the runtime sees, where they are not the machine's."""
    hint: str = ""

    def __post_init__(self) -> None:
        if self.runtime not in runtimes():
            raise ValueError(f"`runtime` must be one of {', '.join(runtimes())}, not {self.runtime!r}")
        if self.runtime == "onnxruntime" and not self.provider:
            raise ValueError("`provider` is missing")
        if self.runtime == "onnx-mlir" and not self.command:
            raise ValueError("`command` is missing")
        if unknown := [feature for feature in self.cpu_features if feature not in CPU_FEATURES]:
            raise ValueError(f"`cpu_features` names the unknown feature {unknown[0]!r}")
        if any(not name or "=" in name or "\0" in name + value for name, value in self.environment.items()):
            raise ValueError("`environment` has a name that is empty or has `=`, or a null character")
        try:
            Version(self.version or "0")
            for requirement in self.requires:
                Requirement(requirement)
        except InvalidVersion:
            raise ValueError(f"`version` must be a release, such as 1.20.1, not {self.version!r}") from None
        except InvalidRequirement:
            raise ValueError(f"`requires` has {requirement!r}, which is not a pip requirement") from None

    @property
    def capabilities(self) -> Capabilities:
        return capabilities_of(self.runtime, self.provider, self.api)

    @property
    def is_from_npm(self) -> bool:
        return self.api in ("node", "web")

    @property
    def least_tolerance(self) -> tuple[float, float]:
        return (self.tolerance.rtol, self.tolerance.atol) if self.tolerance else (0, 0)

    def answers_to(self, name: str) -> bool:
        return name == self.name or name in self.extends

    def on(self, version: str) -> "Lane":
        """Gives the lane as it runs on one release."""
        options = next((when.options for when in self.when if in_range(version, when.versions)), self.options)
        options = {k: v.replace(_CACHE, str(cache_root())) if isinstance(v, str) else v for k, v in options.items()}
        return msgspec.structs.replace(self, version=str(release_of(version)), options=options, when=())
