"""The lanes, as `lanes.toml` defines them."""

from functools import cache
from pathlib import Path

import msgspec

from epgate.files import MIB, read_toml

DEFAULT_LANE = "cpu"


class Lane(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    runtime: str
    """The adapter in the worker that drives it."""
    provider: str
    package: str
    """The distribution that a bare version means."""
    version: str
    """The release that the project pins."""
    forks: bool = False
    """The runtime may be forked once it is imported, which replaces a crashed worker at once."""


@cache
def lanes() -> dict[str, Lane]:
    tables = read_toml(Path(__file__).with_name("lanes.toml"), MIB)
    return {name: msgspec.convert({"name": name, **table}, Lane) for name, table in tables.items()}
