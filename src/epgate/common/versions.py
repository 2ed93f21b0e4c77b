"""Releases, and ranges of them."""

import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from epgate.common.errors import BuildError

_LONGEST = 200


class RangeError(BuildError, ValueError):
    """A range has its ends the wrong way round."""


class Range(NamedTuple):
    """The releases from one to another, both included. None leaves that end open."""

    first: Version | None
    last: Version | None


def parse_version(text: str) -> Version | None:
    """Reads `1.20.1`, ORT's tag `v1.20.1` or our tox environment `ort1.20.1`. Other text gives None."""
    with suppress(InvalidVersion):
        return Version(re.sub(r"(?i)^ort", "", text.strip()))
    return None


def parse_ends(text: str) -> Range | None:
    """Reads `1.16.2..1.20.0`, `1.21.0..` or `1.21.0..latest`. Other text gives None."""
    low, dots, high = (part.strip() for part in text.partition(".."))
    first, last = parse_version(low), parse_version(high)
    if not dots or (low and not first) or (high.lower() not in ("", "latest") and not last):
        return None
    if first and last and first > last:
        raise RangeError(f"the range {text} runs backwards; write {high}..{low}")
    return Range(first, last)


@cache
def release_of(version: str) -> Version:
    """Gives the release that a build counts as: `1.33.0.dev1`, `1.33.0+cpu` and `1.33` are all 1.33.0."""
    if len(version) > _LONGEST:
        raise InvalidVersion(f"a version is longer than the limit of {_LONGEST} characters")
    digits = re.match(r"[0-9]+(?:\.[0-9]+)*", version.strip().lstrip("vV"))
    if digits is None:
        raise InvalidVersion(f"{version!r} is not a version")
    return Version(".".join([*digits[0].split("."), "0", "0"][:3]))


@cache
def parse_range(text: str) -> SpecifierSet:
    """Reads `>=1.16.2, <1.20.1`, or a release or a range as `--build` takes them. Empty text is every release."""
    text = text.strip()
    if len(text) > _LONGEST:
        raise ValueError(f"a range of versions is longer than the limit of {_LONGEST} characters")
    if release := parse_version(text):
        return SpecifierSet(f"=={release.base_version}")
    if ends := parse_ends(text):
        return SpecifierSet(",".join(s + end.base_version for s, end in zip((">=", "<="), ends, strict=True) if end))
    try:
        return SpecifierSet(text)
    except InvalidSpecifier:
        raise ValueError(f"{text!r} is not a range of versions such as '>=1.16.2, <1.20.1'") from None


@cache
def in_range(version: str, text: str) -> bool:
    return release_of(version) in parse_range(text)
