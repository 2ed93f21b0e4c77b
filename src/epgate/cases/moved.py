"""The cases of the bundled corpus that were released under another name, which still stands for them."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec

from epgate.common import bundled
from epgate.common.files import MIB, read_json


@cache
def present_names() -> Mapping[str, str]:
    """By the released name."""
    return msgspec.convert(read_json(Path(__file__).with_suffix(".json"), MIB), dict[str, str])


@cache
def _released_names() -> Mapping[str, str]:
    return {present: released for released, present in present_names().items()}


def names_of(case: str) -> tuple[str, ...]:
    """A case's name and, if it has moved, its released one."""
    return (case, _released_names()[case]) if case in _released_names() else (case,)


def is_bundled(corpus: Path) -> bool:
    """Whether a corpus that a results file names is that of some epgate, which may be on another machine."""
    return corpus.name == bundled.CORPUS.name and (
        corpus.with_name(bundled.SUITES.name).is_dir() or not corpus.exists()
    )


def folders_for(path: Path) -> list[Path]:
    """Where the cases are that a path into the corpus, or a bare name, once led to. Empty if it leads somewhere now."""
    if os.path.lexists(path):
        return []
    whole, corpus = Path(os.path.realpath(path)), bundled.CORPUS.resolve()
    place = whole.relative_to(corpus) if whole.is_relative_to(corpus) else path
    moved = present_names().items()
    return [bundled.CORPUS / present for released, present in moved if Path(released).is_relative_to(place)]
