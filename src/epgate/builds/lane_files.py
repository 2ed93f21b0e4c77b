"""Reads lane definitions: ours, and those under `[lanes]` in the user's configuration file."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import msgspec

from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_toml
from epgate.common.spelling import mistakes_in, tidied
from epgate.common.suggest import did_you_mean
from epgate.config.project import FILE_NAME, load_project

OUR_FILE = Path(__file__).with_name("lanes.toml")
USERS_FILE = Path(FILE_NAME)

_COMMANDS = ("command", "launcher", "flags")
_Table = msgspec.defstruct(
    "Table",
    [
        (key.name, str if key.name in (*_COMMANDS, "extends") else key.type)
        for key in msgspec.structs.fields(Lane)
        if key.name not in ("name", "file", "location")
    ],
    forbid_unknown_fields=True,
)
"""The keys of [lanes.NAME]. It extends one lane, and a command may be one string."""
_MERGED = ("options", "session", "environment")
_PINS = ("version", "debian", "build")
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


def load_lanes(config: Path | None = None) -> dict[str, Lane]:
    """Reads our lanes and the user's. A table with the name of one of ours changes just the keys that it states."""
    lanes: dict[str, Lane] = {}
    _add(lanes, read_toml(OUR_FILE, MIB), OUR_FILE)
    project = load_project(config)
    if project.file:
        _add(lanes, project.lanes, project.file)
    return lanes


def _add(lanes: dict[str, Lane], tables: dict[str, Any], file: Path) -> None:
    spelled: dict[str, str] = {}
    for typed, table in tables.items():
        name = typed.strip().lower()
        if (first := spelled.setdefault(name, typed)) != typed:
            raise FileError(file, f"has the lane {name} twice, as [lanes.{first}] and as [lanes.{typed}]")
        with mistakes_in(file, f"[lanes.{typed}]"):
            lanes[name] = _lane(name, table, file, lanes)


def _lane(name: str, table: Any, file: Path, lanes: dict[str, Lane]) -> Lane:
    if not _NAME.fullmatch(name) or name == "latest":
        raise ValueError("a lane's name is a letter, and then letters, digits, `-` and `_`")
    stated = _with_paths_from(file.absolute().parent, msgspec.convert(tidied(table, _Table), dict[str, Any]))
    parent = stated.pop("extends", None)
    if parent is not None and (not isinstance(parent, str) or parent not in lanes):
        raise ValueError(f"`extends` must name a lane above it.{did_you_mean(str(parent), lanes)}")
    base = lanes[parent] if parent else lanes.get(name)
    fields = msgspec.to_builtins(base) if base else {}
    if parent and parent != name:
        fields["extends"] = [parent, *fields["extends"]]
    if stated.keys() & _PINS:
        fields |= dict.fromkeys(_PINS, "")
    for key, value in stated.items():
        fields[key] = {**fields.get(key, {}), **value} if key in _MERGED and isinstance(value, dict) else value
    if isinstance(options := stated.get("options"), dict) and "when" not in stated:
        # Or the lane would lose its own options on those releases, and test something else in silence.
        fields["when"] = [{**when, "options": {**when["options"], **options}} for when in fields.get("when", ())]
    lane = msgspec.convert({**fields, "name": name, "file": str(file)}, Lane)
    if lane.command or any(getattr(lane, pin) for pin in _PINS):
        return lane
    if lane.package != lanes[DEFAULT_LANE].package:
        raise ValueError(f"`version` is missing: which release of {lane.package} does it run on?")
    return msgspec.structs.replace(lane, version=lanes[DEFAULT_LANE].version)


def _with_paths_from(folder: Path, stated: dict[str, Any]) -> dict[str, Any]:
    """Splits commands into words, and takes relative paths from `folder`."""
    for key, value in stated.items():
        if key in _COMMANDS and isinstance(value, str):
            stated[key] = value = _words(key, value)
        if key in ("plugin", "build") and isinstance(value, str):
            stated[key] = _anchored(value, folder)
        elif key in ("command", "launcher") and isinstance(value, list) and value and isinstance(value[0], str):
            stated[key] = [_anchored(value[0], folder), *value[1:]]
    return stated


def _words(key: str, text: str) -> list[str]:
    try:
        return shlex.split(text, posix=os.name != "nt")
    except ValueError as error:
        raise ValueError(f"`{key}` cannot be split into words: {str(error).lower()}") from None


def _anchored(text: str, folder: Path) -> str:
    is_path = "://" not in text and re.search(r"[/\\]|\.(so|dll|dylib|whl)$", text)
    return str(folder / os.path.expanduser(text)) if is_path else text  # noqa: PTH111 - this one never raises
