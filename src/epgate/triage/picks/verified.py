"""The file in which a release manager records the picks that were verified elsewhere."""

import re
from pathlib import Path

from epgate.common.errors import FileError
from epgate.common.files import MIB, read_toml
from epgate.known.issue import is_a_reason


def read_verified(path: Path) -> dict[int, str]:
    """The reason for each pull request."""
    found = {}
    for key, reason in read_toml(path, MIB).items():
        if not (number := re.fullmatch(r"\s*#?([0-9]{1,7})\s*", key)):
            raise FileError(path, f'has the key {key!r}, but each line must be like: 22875 = "How it was verified."')
        if not (isinstance(reason, str) and is_a_reason(reason)):
            raise FileError(path, f"#{number[1]} needs a reason in quotes, which says how it was verified")
        found[int(number[1])] = " ".join(reason.split())
    if not found:
        raise FileError(path, 'names no pick. Write each without its #, which begins a comment: 22875 = "The reason."')
    return found
