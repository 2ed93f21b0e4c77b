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
from packaging.version import Version

from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.common.errors import BuildError
from epgate.common.suggest import did_you_mean
from epgate.common.versions import Range, parse_ends, parse_version


@dataclass(frozen=True)
class Release:
    version: Version | None
    """None is the latest."""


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
    return any(any(parse_ends(text) or ()) for text in (spec, spec.partition("@")[2]))


def _source(text: str, lanes: Mapping[str, Lane]) -> Source:
    if not text:
        raise BuildError("a build spec is empty; is a variable not set?")
    if text.lower() == "latest":
        return Release(None)
    if version := parse_version(text):
        return Release(version)
    if (ends := parse_ends(text)) and any(ends):  # `..` alone is a folder
        return ends
    if _exists(text):
        return _at_path(Path(text).expanduser())
    if re.fullmatch(r"python[\d.]*", text) and (found := shutil.which(text)):
        return Interpreter(Path(found))
    if "://" not in text and (text.lower().endswith(".whl") or re.search(r"[/\\]|^\.", text)):
        raise BuildError(f"{text}: no such wheel, interpreter or virtual environment")
    return _as_wheel_if_local(_requirement(text, lanes))


def _as_wheel_if_local(requirement: Requirement) -> Requirement | Wheel:
    """Turns a `file:` URL into a wheel, which is known by its content, since it may be rebuilt."""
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
