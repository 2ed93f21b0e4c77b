"""Takes keys, fixed words and names as people type them."""

from collections.abc import Container
from enum import Enum
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

_IN_ANY_CASE = ("lane", "check")


def composed(name: str) -> str:
    """In NFC. An accent can be part of its letter or follow it, as macOS has it in the names of files."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def plain_key(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def with_plain_keys(table: dict[str, Any], ours: Container[str] | None = None) -> dict[str, Any]:
    """A key that is not among `ours` stays as it was typed. A key that is there twice is a `ValueError`."""
    spelled: dict[str, str] = {}
    for typed in table:
        key = plain_key(typed)
        if (first := spelled.setdefault(key if ours is None or key in ours else typed, typed)) != typed:
            raise ValueError(f"has the key {key!r} twice, as {first!r} and as {typed!r}; keep one of them")
    return {key: table[typed] for key, typed in spelled.items()}


def tidied(value: Any, kind: Any) -> Any:
    """Plain data that is meant for `kind`, with its keys and fixed words as `kind` spells them."""
    shape, inner = _shape_of(kind)
    if shape == "struct" and isinstance(value, dict):
        fields = with_plain_keys(value, inner)
        return {key: tidied(each, inner[key]) if key in inner else each for key, each in fields.items()}
    if shape == "map" and isinstance(value, dict):
        return {key: tidied(each, inner) for key, each in value.items()}
    if shape == "list" and isinstance(value, list):
        return [tidied(each.strip() if isinstance(each, str) else each, inner) for each in value]
    if shape == "word" and isinstance(value, str):
        return value.strip().lower()
    return value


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
        return "struct", {f.name: Enum if f.name in _IN_ANY_CASE else f.type for f in msgspec.structs.fields(kind)}
    return "", None
