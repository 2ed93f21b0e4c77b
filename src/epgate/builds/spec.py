"""Reads a build spec. Nothing here touches the network or installs anything."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from urllib.parse import urlsplit

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.common.errors import BuildError
from epgate.common.suggest import did_you_mean


@dataclass(frozen=True)
class Release:
    version: Version | None
    """None is the latest."""


@dataclass(frozen=True)
class Range:
    first: Version | None
    last: Version | None


@dataclass(frozen=True)
class Wheel:
    path: Path


@dataclass(frozen=True)
class Interpreter:
    path: Path


@dataclass(frozen=True)
class Debian:
    suite: str


Source: TypeAlias = Debian | Release | Range | Requirement | Wheel | Interpreter


@dataclass(frozen=True)
class Spec:
    text: str
    lane: Lane
    source: Source
    is_pinned: bool = False
    """It names a lane alone."""


def parse_spec(text: str, lanes: Mapping[str, Lane]) -> Spec:
    text = text.strip()
    name, at, rest = text.partition("@")
    lane = lanes.get(name.strip().lower())
    if lane and lane.command:  # a compiler, which our own Python can drive
        command = (os.path.expanduser(rest.strip()),) if at else lane.command  # noqa: PTH111
        return Spec(
            text if at else lane.name, msgspec.structs.replace(lane, command=command), Interpreter(Path(sys.executable))
        )
    if lane and not at:
        pinned = _source(lane.build or lane.version, lanes) if not lane.debian else Debian(lane.debian)
        return Spec(lane.name, lane, pinned, is_pinned=True)
    if lane:
        return Spec(text, lane, _source(rest.strip(), lanes))
    if at and re.fullmatch(r"[\w-]+", name) and "://" not in rest and not _exists(text):
        raise BuildError(f"there is no lane {name!r}.{did_you_mean(name, lanes)} The lanes are: {', '.join(lanes)}")
    return Spec(text, lanes[DEFAULT_LANE], _source(text, lanes))


def is_range(spec: str) -> bool:
    return any(_range(text.strip()) for text in (spec, spec.partition("@")[2]))


def _source(text: str, lanes: Mapping[str, Lane]) -> Source:
    if not text:
        raise BuildError("a build spec is empty; is a variable not set?")
    if text.lower() == "latest":
        return Release(None)
    if version := _version(text):
        return Release(version)
    if ends := _range(text):
        return ends
    if _exists(text):
        return _at_path(Path(text).expanduser())
    if re.fullmatch(r"python[\d.]*", text) and (found := shutil.which(text)):
        return Interpreter(Path(found))
    if "://" not in text and (text.lower().endswith(".whl") or re.search(r"[/\\]|^\.", text)):
        raise BuildError(f"{text}: no such wheel, interpreter or virtual environment")
    return _as_wheel_if_local(_requirement(text, lanes))


def _as_wheel_if_local(requirement: Requirement) -> Requirement | Wheel:
    """A local file may be rebuilt, so it must be known by its content and not by its URL."""
    try:
        url = urlsplit(requirement.url or "")
    except ValueError as error:
        raise BuildError(f"{requirement.url} is not a URL: {error}") from None
    if url.scheme == "file" and url.path.lower().endswith(".whl"):
        from urllib.request import url2pathname

        return Wheel(Path(url2pathname(url.path)))
    return requirement


def _exists(text: str) -> bool:
    return os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111 - these never raise


def _version(text: str) -> Version | None:
    """`v1.20.1` is ORT's tag, and `ort1.20.1` is our tox environment."""
    try:
        return Version(re.sub(r"(?i)^ort", "", text.strip()))
    except InvalidVersion:
        return None


def _range(text: str) -> Range | None:
    low, dots, high = (part.strip() for part in text.partition(".."))
    first, last = _version(low), _version(high)
    if not dots or not (first or last) or (low and not first) or (high.lower() not in ("", "latest") and not last):
        return None
    if first and last and first > last:
        raise BuildError(f"the range {text} runs backwards; write {high}..{low}")
    return Range(first, last)


def _at_path(path: Path) -> Wheel | Interpreter:
    # Links are not followed: a virtual environment's `python` is one, and its target lacks the packages.
    path = path.absolute()
    if not path.is_dir():
        return Wheel(path) if path.suffix.lower() == ".whl" else Interpreter(path)
    for python in ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe"):
        if (path / python).exists():
            return Interpreter(path / python)
    wheels = sorted(path.glob("*.whl"))
    if len(wheels) != 1:
        holds = f"holds {len(wheels)} wheels; name one" if wheels else "holds no interpreter and no wheel"
        raise BuildError(f"{path}: {holds}")
    return Wheel(wheels[0])


def _requirement(text: str, lanes: Mapping[str, Lane]) -> Requirement:
    # A bare word is far more often a mistyped lane than a package, and installing a typo from an index is unsafe.
    is_stray_word = re.fullmatch(r"[\w.-]+", text) and not text.lower().startswith("onnxruntime")
    try:
        if not is_stray_word:
            return Requirement(text)
    except InvalidRequirement:
        pass
    raise BuildError(
        f"{text!r} is not a build.{did_you_mean(text, [*lanes, 'latest'])} Give a lane ({', '.join(lanes)}), a release "
        "(1.20.1), a range (1.20.0..1.21.1), a requirement (name==1.0), a wheel or an interpreter"
    )
