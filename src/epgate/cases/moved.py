"""The cases of the bundled corpus that were released under another name, which still stands for them."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec

from epgate.common import bundled
from epgate.common.files import MIB, read_json

FILE_NAME = "epgate-moved.json"


@cache
def present_names() -> Mapping[str, str]:
    """By the released name."""
    return msgspec.convert(read_json(bundled.CORPUS / FILE_NAME, MIB), dict[str, str])


@cache
def released_names() -> Mapping[str, str]:
    """By the present name."""
    return {present: released for released, present in present_names().items()}


def folders_for(path: Path) -> list[Path]:
    """Where the cases are that a path into the corpus, or a bare name, once led to. Empty if it leads somewhere now."""
    if os.path.lexists(path):
        return []
    whole, corpus = Path(os.path.realpath(path)), bundled.CORPUS.resolve()
    place = whole.relative_to(corpus) if whole.is_relative_to(corpus) else path
    moved = present_names().items()
    return [bundled.CORPUS / present for released, present in moved if Path(released).is_relative_to(place)]
