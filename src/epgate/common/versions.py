"""Releases, and ranges of them."""

import re
from functools import cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

_NUMBER = r"[0-9]+(?:\.[0-9]+)*"
_LONGEST = 200


@cache
def release_of(version: str) -> Version:
    """The release that a build counts as: `1.33.0.dev1`, `1.33.0+cpu` and `1.33` are all 1.33.0."""
    if len(version) > _LONGEST:
        raise InvalidVersion(f"a version is longer than the limit of {_LONGEST} characters")
    digits = re.match(_NUMBER, version.strip().lstrip("vV"))
    if digits is None:
        raise InvalidVersion(f"{version!r} is not a version")
    return Version(".".join([*digits[0].split("."), "0", "0"][:3]))


@cache
def parse_range(text: str) -> SpecifierSet:
    """`>=1.16.2, <1.20.1`, or as `--build` writes it: `1.20.0`, `1.16.2..1.20.0`, `1.21.0..`. Empty is all."""
    text = text.strip()
    if len(text) > _LONGEST:
        raise ValueError(f"a range of versions is longer than the limit of {_LONGEST} characters")
    if release := re.fullmatch(rf"[vV]?({_NUMBER})", text):
        return SpecifierSet(f"=={release[1]}")
    if ends := re.fullmatch(rf"(?:v?({_NUMBER}))?\s*\.\.\s*(?:v?({_NUMBER})|latest)?", text, re.IGNORECASE):
        if ends[1] and ends[2] and Version(ends[1]) > Version(ends[2]):
            raise ValueError(f"the range {text!r} runs backwards")
        return SpecifierSet(",".join(sign + end for sign, end in zip((">=", "<="), ends.groups(), strict=True) if end))
    try:
        return SpecifierSet(text)
    except InvalidSpecifier:
        raise ValueError(f"{text!r} is not a range of versions such as '>=1.16.2, <1.20.1'") from None


@cache
def in_range(version: str, text: str) -> bool:
    return release_of(version) in parse_range(text)
