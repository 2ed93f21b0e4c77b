"""An installed build as an artifact: a text for each thing in it that a user may depend on."""

import contextlib
import hashlib
import re
from collections.abc import Iterator
from email import message_from_string
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import Version

from epgate.builds.notes import read_note, write_note
from epgate.common.cache import cache_root

if TYPE_CHECKING:
    import griffe

_PURE_PYTHON_API = "quantization"
_OF_ONE_RELEASE = re.compile(r"(?<=\.so)(\.\d+)+$|(\.\d+)+(?=\.dylib$)|\.(cpython-|cp\d)[\w-]+(?=\.(so|pyd)$)")


def package_in(folder: Path) -> dict[str, str]:
    """Of the Python package in a folder. Reading takes a second, so the answer is kept until a file changes."""
    files = [file for file in sorted(folder.rglob("*")) if "__pycache__" not in file.parts and file.is_file()]
    states = [(str(file), (status := file.stat()).st_size, status.st_mtime_ns) for file in (*files, Path(__file__))]
    kept = cache_root() / "packages" / f"{hashlib.sha256(repr(states).encode()).hexdigest()[:32]}.json"
    if (contents := read_note(kept, dict[str, str])) is None:
        contents = dict(_api_in(folder))
        for file in files:
            name = _OF_ONE_RELEASE.sub("", file.relative_to(folder).as_posix())
            contents[f"file {name}"] = f"{file.stat().st_size:,} bytes"
            contents |= _linking_of(file, name.rpartition("/")[2]) if ".so" in file.suffixes else {}
        write_note(kept, contents)
    return dict(_metadata_of(folder)) | contents


def _metadata_of(folder: Path) -> Iterator[tuple[str, str]]:
    """A build tree has none, and a wheel such as `onnxruntime-gpu` has another name than its package."""
    for each in sorted(folder.parent.glob("*.dist-info")):
        distribution = metadata.PathDistribution(each)
        if f"\n{folder.name}/__init__.py," not in f"\n{distribution.read_text('RECORD')}":
            continue
        yield from (
            (key, value) for key in ("Name", "Requires-Python") for value in distribution.metadata.get_all(key, [])
        )
        tags = message_from_string(distribution.read_text("WHEEL") or "").get_all("Tag", [])
        yield "tags", ", ".join(sorted(tags))
        for text in distribution.requires or ():
            with contextlib.suppress(InvalidRequirement):
                needed = Requirement(text)
                yield (
                    f"dependency {needed.name}{f'; {needed.marker}' if needed.marker else ''}",
                    str(needed.specifier) or "any",
                )


def _linking_of(file: Path, name: str) -> dict[str, str]:
    """What an ELF library needs and exports."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.dynamic import DynamicSection
    from elftools.elf.elffile import ELFFile
    from elftools.elf.gnuversions import GNUVerNeedSection
    from elftools.elf.sections import SymbolTableSection

    found, versions = dict[str, str](), []
    with file.open("rb") as stream, contextlib.suppress(ELFError):
        for section in ELFFile(stream).iter_sections():
            if isinstance(section, DynamicSection):
                found |= {
                    f"library {getattr(tag, 'needed', '')} for {name}": "needed"
                    for tag in section.iter_tags("DT_NEEDED")
                }
            elif isinstance(section, GNUVerNeedSection):
                versions += [each.name for _, needed in section.iter_versions() for each in needed]
            elif isinstance(section, SymbolTableSection) and section.name == ".dynsym":
                own = (s for s in section.iter_symbols() if isinstance(s["st_shndx"], int))
                found |= {f"symbol {s.name} of {name}": "exported" for s in own if s["st_info"]["bind"] == "STB_GLOBAL"}
    for family in ("GLIBC", "GLIBCXX", "CXXABI"):
        if needed := [match[1] for each in versions if (match := re.fullmatch(rf"{family}_([\d.]+)", each))]:
            found[f"{family.lower()} for {name}"] = max(needed, key=Version)
    return found


def _api_in(folder: Path) -> Iterator[tuple[str, str]]:
    """What the quantization tools export. They import ONNX, which a build lacks, so they are read and not run."""
    import griffe

    if not (folder / _PURE_PYTHON_API / "__init__.py").is_file():
        return
    modules = griffe.ModulesCollection()
    files = sorted((folder / _PURE_PYTHON_API).glob("*.py"), key=lambda file: file.stem != "__init__")
    for file in files:
        with contextlib.suppress(SyntaxError, UnicodeError):
            name, parent = (
                (_PURE_PYTHON_API, None) if file is files[0] else (file.stem, modules.members.get(_PURE_PYTHON_API))
            )
            module = griffe.visit(name, file, file.read_text("utf-8"), parent=parent, modules_collection=modules)
            (parent or modules).set_member(name, module)
    top = modules.members.get(_PURE_PYTHON_API)
    for name, member in top.members.items() if top else ():
        if isinstance(member, griffe.Alias) and not name.startswith("_"):
            yield f"API {folder.name}.{_PURE_PYTHON_API}.{name}", _signature(member)


def _signature(member: "griffe.Alias") -> str:
    import griffe

    with contextlib.suppress(griffe.AliasResolutionError, griffe.CyclicAliasError, AttributeError):
        return f"({', '.join(each.name + (f'={each.default}' if each.default else '') for each in member.parameters)})"
    return "attribute"
