"""Tells what a shared library is from its bytes, since a file that was named by mistake must never be loaded."""

import mmap
import re
from dataclasses import dataclass
from pathlib import Path

from epgate.common.errors import FileError

_MAGIC = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_NAME = re.compile(r".+\.(so(\.\d+)*|dylib|dll)", re.IGNORECASE)
_OF_THE_RUNTIME = re.compile(r"(lib)?onnxruntime(\.\d+)*\.(so(\.\d+)*|dylib|dll)")
_CONFIGURATIONS = ("Release", "RelWithDebInfo", "MinSizeRel", "Debug")
_FOLDERS = (".", "lib", "lib64", "bin", "capi", *_CONFIGURATIONS, *(f"*/{name}" for name in _CONFIGURATIONS))


@dataclass(frozen=True)
class Library:
    """ONNX Runtime's own."""

    path: Path
    is_minimal: bool
    version: str
    """Empty where the file does not say."""


def is_named_as_a_library(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name))


def runtime_library(path: Path) -> Library | None:
    """None for any other file, a provider's library and the extension inside a wheel among them."""
    # A library that only calls the runtime has the first name too. The second is a message of the API itself.
    entry, refusal, minimal, version = _found_in(
        path,
        rb"OrtGetApiBase\0",
        rb"only (API )?version",
        rb"ONNX format model is not supported in this build",
        rb"VERS_\d+\.\d+\.\d+",
    )
    is_ours = entry and refusal and "pybind" not in path.name
    return Library(path, bool(minimal), version.decode().removeprefix("VERS_")) if is_ours else None


def is_plugin(path: Path) -> bool:
    return bool(_found_in(path, rb"CreateEpFactories\0")[0]) and not _OF_THE_RUNTIME.fullmatch(path.name)


def libraries_in(folder: Path) -> list[Path]:
    """The runtime's library in each place of a build or an install folder. Its shortest name is the current one."""
    files = (file for place in _FOLDERS for file in folder.glob(f"{place}/*onnxruntime*"))
    ours = [file for file in files if _OF_THE_RUNTIME.fullmatch(file.name) and file.is_file()]
    return list({file.parent.resolve(): file for file in sorted(ours, key=lambda file: -len(file.name))}.values())


def _found_in(path: Path, *patterns: bytes) -> list[bytes]:
    """The first match of each, which is empty for all in a file that is no binary."""
    try:
        with path.open("rb") as file:
            if not file.read(4).startswith(_MAGIC):
                return [b""] * len(patterns)
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                return [found[0] if (found := re.search(pattern, content)) else b"" for pattern in patterns]
    except OSError as error:
        raise FileError(path, error) from None
