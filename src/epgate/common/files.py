"""Reads text as people save it, and writes files so that an interruption loses nothing."""

import io
import json
import os
import re
import shutil
import stat
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from epgate.common.errors import FileError

MIB = 2**20

_MOST_DOTS = 32
# tomllib takes time and memory by the square of the parts in a dotted key.
_DEEP_KEY = re.compile(r"""\.[ \t]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){%d}""" % _MOST_DOTS)  # noqa: UP031
_TOO_DEEP = "is nested too deeply to be read"


def read_bytes(path: Path, limit: int) -> bytes:
    """Reads a file of at most `limit` bytes."""
    try:
        with open(path, "rb", buffering=0, opener=_without_waiting) as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size, so the limit is checked on what was read as well.
            content = b"" if size > limit else file.readall() if size else io.BufferedReader(file).read(limit + 1)
    except OSError as error:
        raise FileError(path, error) from None
    if max(size, len(content)) > limit:
        raise FileError(path, f"is larger than the limit of {limit // MIB:,} MiB")
    if content.startswith(b"version https://git-lfs"):
        raise FileError(path, "is a Git LFS pointer, not the file itself; run `git lfs pull`")
    return content


def _without_waiting(path: str | Path, flags: int) -> int:
    """Opens a file, but refuses a FIFO, for which nobody may ever write. A shell's `<(…)` or `|` has a writer."""
    if stat.S_ISFIFO(os.stat(path).st_mode) and not os.fspath(path).startswith(("/dev/", "/proc/")):  # noqa: PTH116
        raise FileError(Path(path), "is a FIFO, not a file")
    return os.open(path, flags)


def read_text(path: Path, limit: int, *, keep_line_ends: bool = False) -> str:
    """Reads a file in UTF-8, UTF-16 or UTF-32. Its line ends become `\\n`, unless they are to be kept."""
    try:
        text = _decoded(read_bytes(path, limit))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"line {line} is not {error.encoding.upper()} text; save the file as UTF-8") from None
    if "\0" in text:
        raise FileError(path, "is not text, or mixes encodings, as `>>` in PowerShell does; save the file as UTF-8")
    return text if keep_line_ends else text.replace("\r\n", "\n").replace("\r", "\n")


def read_head(path: Path, size: int = 256) -> str:
    """Reads the first bytes of a file as text, to tell what it is. Anything but a readable file gives no text."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return _decoded(file.read(size), "replace")
    return ""


def _decoded(content: bytes, errors: str = "strict") -> str:
    return content.decode(json.detect_encoding(content), errors)


def read_json(path: Path, limit: int, *, by_hand: bool = False) -> Any:
    """Reads a JSON file. In one that is written `by_hand`, a key with two values is refused."""
    text = read_text(path, limit)
    if not text.strip():
        raise FileError(path, "is empty")
    try:
        return (_WATCHFUL.decode if by_hand else json.loads)(text)
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 20) : error.pos + 20].strip()
        is_cut = error.pos >= len(text.rstrip()) or (
            error.msg.startswith("Unterminated") and "\n" not in text[error.pos :].rstrip()
        )
        cause = "it is truncated, and ends too soon" if is_cut else error.msg.removesuffix(" at")
        raise FileError(path, f"is not valid JSON: {cause} in line {error.lineno}, near {near!r}") from None
    except ValueError as error:
        raise FileError(path, f"is not valid JSON: {error}") from None
    except RecursionError:
        raise FileError(path, _TOO_DEEP) from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    for key, value in pairs if len(table) < len(pairs) else ():
        if value is not table[key] and value != table[key]:
            raise ValueError(f"it has the key {key!r} twice; keep one of them")
    return table


_WATCHFUL = json.JSONDecoder(object_pairs_hook=_once_each)


def read_toml(path: Path, limit: int) -> dict[str, Any]:
    """Reads a TOML file."""
    text = read_text(path, limit)
    if _DEEP_KEY.search(text):
        raise FileError(path, f"{_TOO_DEEP}: a key has more than {_MOST_DOTS} dots")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        # The line is shown as Python writes it, in which a space that is none can be seen.
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        near = place and text.split("\n")[int(place[1]) - 1][max(0, int(place[2]) - 30) :][:60]
        raise FileError(path, f"is not valid TOML: {error}{f', near {near!r}' if near else ''}") from None
    except RecursionError:
        raise FileError(path, _TOO_DEEP) from None


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Replaces the file whole, or leaves it as it was."""

    def write(place: Path) -> None:
        with place.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)

    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            write(path)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            write(draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from None
