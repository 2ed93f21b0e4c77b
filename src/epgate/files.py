"""Reads text as people save it, and writes files so that an interruption loses nothing."""

import codecs
import io
import json
import os
import shutil
import tomllib
from pathlib import Path
from typing import Any

from epgate.errors import FileError

MIB = 2**20

# UTF-32's marks come first, since the little-endian one begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a run opens many thousands
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size, so the limit is checked on what was read as well.
            content = b"" if size > limit else file.readall() if size else io.BufferedReader(file).read(limit + 1)
    except OSError as error:
        raise FileError(path, error) from None
    if max(size, len(content)) > limit:
        raise FileError(path, f"is larger than the limit of {limit // MIB} MiB")
    if content.startswith(b"version https://git-lfs"):
        raise FileError(path, "is a Git LFS pointer, not the file itself; run `git lfs pull`")
    return content


def read_text(path: Path, limit: int) -> str:
    """A text file in UTF-8, UTF-16 or UTF-32, with its line ends made `\\n`."""
    content = read_bytes(path, limit)
    encoding = _encoding_of(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"line {line} is not {encoding.upper()} text; save the file as UTF-8") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(content: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    if b"\0" in content[:2]:
        return "utf-16-be" if content[0] == 0 else "utf-16-le"
    return "utf-8"


def read_json(path: Path, limit: int) -> Any:
    """The plain data in a JSON file."""
    text = read_text(path, limit)
    if not text.strip():
        raise FileError(path, "is empty")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 20) : error.pos + 20].strip()
        is_cut = error.pos >= len(text.rstrip()) or (
            error.msg.startswith("Unterminated") and "\n" not in text[error.pos :].rstrip()
        )
        cause = "it is truncated, and ends too soon" if is_cut else error.msg.removesuffix(" at")
        raise FileError(path, f"is not valid JSON: {cause} in line {error.lineno}, near {near!r}") from None
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"is not valid JSON: {error}") from None


def read_toml(path: Path, limit: int) -> dict[str, Any]:
    """The plain data in a TOML file."""
    try:
        return tomllib.loads(read_text(path, limit))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(path, f"is not valid TOML: {error}") from None


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces the file whole, or leaves it as it was."""
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            path.write_bytes(content)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from None
