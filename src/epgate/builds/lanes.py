"""What a lane is. `lanes.toml` defines ours, and a user's configuration file adds more."""

import math
from typing import Literal, TypeAlias

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from epgate.common.versions import in_range, parse_range, release_of
from epgate.guest.adapters import Capabilities, capabilities_of, runtimes

DEFAULT_LANE = "cpu"

Options: TypeAlias = dict[str, str | bool | int | float]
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


class Lane(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    file: str
    """Where it is defined."""
    extends: tuple[str, ...] = ()
    """The lanes that it builds on, nearest first. Their known issues and contracts hold for it too."""

    runtime: str = "onnxruntime"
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

    package: str = "onnxruntime"
    version: str = ""
    """The pinned release or, once the lane is on a build, that build's."""
    debian: str = ""
    build: str = ""
    requires: tuple[str, ...] = ()
    needs: tuple[Need, ...] = ()
    environment: dict[str, str] = {}
    launcher: tuple[str, ...] = ()
    hint: str = ""

    def __post_init__(self) -> None:
        if self.runtime not in runtimes():
            raise ValueError(f"`runtime` must be one of {', '.join(runtimes())}, not {self.runtime!r}")
        if self.runtime == "onnxruntime" and not self.provider:
            raise ValueError("`provider` is missing")
        if self.runtime == "onnx-mlir" and not self.command:
            raise ValueError("`command` is missing")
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
        return capabilities_of(self.runtime, self.provider)

    @property
    def least_tolerance(self) -> tuple[float, float]:
        return (self.tolerance.rtol, self.tolerance.atol) if self.tolerance else (0, 0)

    def answers_to(self, name: str) -> bool:
        return name == self.name or name in self.extends

    def on(self, version: str) -> "Lane":
        """Gives the lane as it runs on one release."""
        options = next((when.options for when in self.when if in_range(version, when.versions)), self.options)
        return msgspec.structs.replace(self, version=str(release_of(version)), options=options, when=())
