"""Reads keys, fixed words and names as people type them."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec

from epgate.common.errors import FileError
from epgate.common.files import read_json
from epgate.common.suggest import did_you_mean, is_near_miss

_Struct = TypeVar("_Struct", bound=msgspec.Struct)

_FIXED_WORDS = ("lane", "check", "runtime", "extends", "cpu")
"""Fields of text that are read in any letter case, as every enumeration is."""
_COMMON_KEYS = ("model", "models", "nodes")
"""Other tools write these, though they are one letter from a key of ours."""
_WORDS_FOR: dict[Any, Any] = {str: Enum, tuple[str, ...]: list[Enum]}


def load(path: Path, kind: type[_Struct], limit: int) -> _Struct:
    """Reads a JSON file that people write into a `kind`. A number may stand in quotes."""
    with mistakes_in(path):
        return msgspec.convert(tidied(read_json(path, limit, by_hand=True), kind), kind, strict=False)


@contextmanager
def mistakes_in(path: Path, place: str = "") -> Iterator[None]:
    """Turns what `tidied`, msgspec or a struct finds wrong into an error that names the file and the place in it."""
    try:
        yield
    except (msgspec.ValidationError, ValueError) as error:
        cause = re.sub(r"`\$\.?", "`", str(error))
        raise FileError(path, f"{place}: {cause}" if place else cause) from None


def composed(name: str) -> str:
    """Normalises a name to NFC. An accent can be part of its letter or follow it, as in macOS's file names."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def as_on_disk(path: Path) -> Path:
    """Finds the path that exists and differs only in how its accents are encoded, or else gives the path itself."""
    if str(path).isascii() or os.path.lexists(path):
        return path
    folder = as_on_disk(path.parent)
    with suppress(OSError):
        alike = [entry for entry in folder.iterdir() if composed(entry.name) == composed(path.name)]
        if len(alike) == 1:
            return alike[0]
    return folder / path.name


def plain_key(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def with_plain_keys(table: dict[str, Any], ours: Container[str] | None = None) -> dict[str, Any]:
    """Respells the keys that are among `ours`, and leaves the others. A key that is there twice is a `ValueError`."""
    spelled: dict[str, str] = {}
    for typed in table:
        key = plain_key(typed)
        if (first := spelled.setdefault(key if ours is None or key in ours else typed, typed)) != typed:
            raise ValueError(f"has the key {key!r} twice, as {first!r} and as {typed!r}; keep one of them")
    return {key: table[typed] for key, typed in spelled.items()}


def tidied(value: Any, kind: Any) -> Any:
    """Respells plain data as `kind` has it: keys and fixed words in lower case, no stray spaces, one value as a list.

    A struct's table may be partial. A key that the struct forbids is a `ValueError`.
    """
    shape, inner = _shape_of(kind)
    if shape == "struct" and isinstance(value, dict):
        struct, types = inner
        fields = with_plain_keys(value, types)
        for key in (key for key in fields if key not in types):
            _check_unknown_key(key, struct)
        return {key: tidied(each, types[key]) if key in types else each for key, each in fields.items()}
    if shape == "map" and isinstance(value, dict):
        return {key: each if isinstance(each, str) else tidied(each, inner) for key, each in value.items()}
    if shape == "list" and value is not None:
        return [tidied(each, inner) for each in (value if isinstance(value, list) else [value])]
    if isinstance(value, str):
        return value.strip().lower() if shape == "word" else value.strip()
    return value


def _check_unknown_key(key: str, struct: type[msgspec.Struct]) -> None:
    """Refuses a key that a struct forbids. Where it allows other tools' keys, a near miss of its own is none."""
    ours, typed = struct.__struct_fields__, plain_key(key)
    if struct.__struct_config__.forbid_unknown_fields:
        hint = did_you_mean(typed, ours) or did_you_mean(typed.partition("_")[0], ours)
        raise ValueError(f"has the unknown key {key!r}.{hint or ' The keys are ' + ', '.join(ours) + '.'}")
    if typed not in _COMMON_KEYS and (meant := _meant_by(typed, ours)):
        raise ValueError(f"has the key {key!r}, which would be ignored. Did you mean {meant}? If not, rename it")


def _meant_by(typed: str, ours: Sequence[str]) -> str | None:
    meant = next((key for key in ours if is_near_miss(typed, key)), None)
    is_a_tolerance = "atol" in ours and re.search(r"(^|_)([ar]|abs|rel)?tol(erances?)?$", typed)
    return meant or (("rtol" if typed.startswith("r") else "atol") if is_a_tolerance else None)


@cache
def _shape_of(kind: Any) -> tuple[str, Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Annotated, UnionType):
        return _shape_of(arguments[0])
    if origin in (list, tuple):
        return "list", arguments[0]
    if origin is dict:
        return "map", arguments[1]
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        return "word", None
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        types = {field.name: field.type for field in msgspec.structs.fields(kind)}
        words = {key: _WORDS_FOR.get(types[key], types[key]) for key in _FIXED_WORDS if key in types}
        return "struct", (kind, types | words)
    return "", None
