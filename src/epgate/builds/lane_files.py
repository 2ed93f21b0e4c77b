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
from epgate.common.spelling import plain_key, tidied, with_plain_keys
from epgate.common.suggest import did_you_mean
from epgate.config.project import FILE_NAME, load_project

OUR_FILE = Path(__file__).with_name("lanes.toml")
USERS_FILE = Path(FILE_NAME)

_KEYS = [key for key in Lane.__struct_fields__ if key not in ("name", "file")]
_MERGED = ("options", "session", "environment")
_OF_FIXED_WORDS = ("when", "tolerance", "needs", "then", "isolate")
_PINS = ("version", "debian", "build")
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


def load_lanes(config: Path | None = None) -> dict[str, Lane]:
    """A user's table with the name of one of ours changes just the keys that it states."""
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
        try:
            lanes[name] = _lane(name, table, file, lanes)
        except (msgspec.ValidationError, ValueError) as error:
            cause = re.sub(r"`\$\.?", "`", str(error))
            raise FileError(file, f"[lanes.{typed}]: {cause}") from None


def _lane(name: str, table: Any, file: Path, lanes: dict[str, Lane]) -> Lane:
    if not _NAME.fullmatch(name) or name == "latest":
        raise ValueError("a lane's name is a letter, and then letters, digits, `-` and `_`")
    stated = _tidy(table, file.absolute().parent)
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


def _tidy(table: Any, folder: Path) -> dict[str, Any]:
    """As people type it: keys in any letter case, a command as one string, and paths from the file's own folder."""
    if not isinstance(table, dict):
        raise ValueError("must be a table")
    stated: dict[str, Any] = {}
    for key, value in with_plain_keys(table, _KEYS).items():
        if key not in _KEYS:
            raise ValueError(f"has the unknown key {key!r}.{did_you_mean(plain_key(key), _KEYS)}")
        if isinstance(value, str):
            value = value.strip().lower() if key in ("extends", "runtime") else value.strip()
            if key in ("command", "launcher", "flags"):
                value = _words(key, value)
            elif key in ("requires", "then", "needs"):
                value = [value]
        if key in ("plugin", "build") and isinstance(value, str):
            value = _anchored(value, folder)
        elif key in ("command", "launcher") and isinstance(value, list) and value and isinstance(value[0], str):
            value = [_anchored(value[0], folder), *value[1:]]
        stated[key] = tidied({key: value}, Lane)[key] if key in _OF_FIXED_WORDS else value
    return stated


def _words(key: str, text: str) -> list[str]:
    try:
        return shlex.split(text, posix=os.name != "nt")
    except ValueError as error:
        raise ValueError(f"`{key}` cannot be split into words: {str(error).lower()}") from None


def _anchored(text: str, folder: Path) -> str:
    is_path = "://" not in text and re.search(r"[/\\]|\.(so|dll|dylib|whl)$", text)
    return str(folder / os.path.expanduser(text)) if is_path else text  # noqa: PTH111 - this one never raises
