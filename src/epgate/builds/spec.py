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
from epgate.builds.libraries import Library, is_named_as_a_library, is_plugin, libraries_in, runtime_library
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


@dataclass(frozen=True)
class NpmPackage:
    path: Path
    """Its folder, or the file that `npm pack` wrote."""


Source: TypeAlias = Debian | Release | Range | Requirement | Wheel | Interpreter | Library | NpmPackage

_OF_AN_INTERPRETER = re.compile(r"python|pypy", re.IGNORECASE)


@dataclass(frozen=True)
class Spec:
    text: str
    lane: Lane
    source: Source
    is_pinned: bool = False
    """It runs on the build that its lane pins."""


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
        return Spec(lane.name, lane, _pinned(lane, lanes), is_pinned=True)
    if lane and lane.plugin and (plugin := _plugin_at(rest.strip())):
        return Spec(text, msgspec.structs.replace(lane, plugin=str(plugin)), _pinned(lane, lanes), is_pinned=True)
    if lane:
        return Spec(text, lane, _source_for(lane, rest.strip(), lanes))
    if at and re.fullmatch(r"[\w-]+", name) and "://" not in rest and not _exists(text):
        raise BuildError(f"there is no lane {name!r}.{did_you_mean(name, lanes)} The lanes are: {', '.join(lanes)}")
    return Spec(text, lanes[DEFAULT_LANE], _source(text, lanes))


def is_range(spec: str) -> bool:
    return any(any(parse_ends(text) or ()) for text in (spec, spec.partition("@")[2]))


def _pinned(lane: Lane, lanes: Mapping[str, Lane]) -> Source:
    return Debian(lane.debian) if lane.debian else _source_for(lane, lane.build or lane.version, lanes)


def _plugin_at(text: str) -> Path | None:
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 - this one never raises
    return path if os.path.isfile(path) and is_named_as_a_library(path) and is_plugin(path) else None  # noqa: PTH113


def _source_for(lane: Lane, text: str, lanes: Mapping[str, Lane]) -> Source:
    if (
        not lane.is_from_npm
        or not text
        or text.lower() == "latest"
        or parse_version(text)
        or any(parse_ends(text) or ())
    ):
        return _source(text, lanes)
    if not _exists(text):
        raise BuildError(f"{text}: is no release of {lane.package}, and no folder or .tgz file of that package")
    return NpmPackage(Path(text).expanduser().absolute())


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
    if "://" not in text and re.search(r"(?i)[/\\]|^\.|\.(whl|so|dll|dylib)(\.\d+)*$", text):
        raise BuildError(f"{text}: no such wheel, library, interpreter or virtual environment")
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


def _at_path(path: Path) -> Wheel | Interpreter | Library:
    # Links are not followed: a virtual environment's `python` is one, and its target lacks the packages.
    path = path.absolute()
    if not path.is_dir():
        return _of_file(path)
    pythons = [path / name for name in ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")]
    wheels, libraries = sorted(path.glob("*.whl")), libraries_in(path)
    has_the_package = any(path.glob("[Ll]ib/**/site-packages/onnxruntime")) if libraries else True
    if has_the_package and (python := next(filter(Path.exists, pythons), None)):
        return Interpreter(python)
    if len(found := wheels or libraries) == 1:
        return _of_file(found[0])
    several = f"holds {len(found)} {'wheels' if wheels else 'libraries of ONNX Runtime'}; name one"
    raise BuildError(f"{path}: {several if found else 'holds no interpreter, no wheel and no library of ONNX Runtime'}")


def _of_file(path: Path) -> Wheel | Interpreter | Library:
    if path.suffix.lower() == ".whl":
        return Wheel(path)
    if is_named_as_a_library(path):
        if library := runtime_library(path):
            return library
        if is_plugin(path):
            raise BuildError(f"{path}: is a provider's plugin. Give it to a lane that has a `plugin`: LANE@{path.name}")
    elif _OF_AN_INTERPRETER.search(f"{path.name} {path.resolve().name}"):
        return Interpreter(path)
    raise BuildError(f"{path}: is no wheel, no library of ONNX Runtime, and by its name no Python, so it was not run")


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
        "(1.20.1), a range (1.20.0..1.21.1), a requirement (name==1.0), a wheel, a library or an interpreter"
    )
