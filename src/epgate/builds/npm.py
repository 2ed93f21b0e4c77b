"""ONNX Runtime's packages for Node and for the web, from the npm registry or from a build."""

import hashlib
import json
import shutil
from pathlib import Path

from packaging.version import Version

from epgate.builds.apt import run_tool
from epgate.builds.cache import Entry, entry_for
from epgate.common.errors import BuildError, FileError
from epgate.common.files import MIB, read_json
from epgate.common.progress import Notify
from epgate.common.versions import parse_version


def what_is_missing() -> str | None:
    missing = [tool for tool in ("node", "npm") if not shutil.which(tool)]
    return f"{missing[0]} is not there. Install Node.js 20 or later, from https://nodejs.org" if missing else None


def releases(package: str) -> list[Version]:
    try:
        listed = json.loads(run_tool(["npm", "view", package, "versions", "--json"]))
    except BuildError as error:
        raise BuildError(f"cannot list the releases of {package}: {error}") from None
    return sorted(version for text in listed if "-" not in text and (version := parse_version(text)))


def installed(package: str, source: Version | Path, notify: Notify) -> tuple[Entry, Path]:
    """Installs a release, or a packed package, which is known by its content. Gives the package's folder too."""
    is_packed = isinstance(source, Path)
    key = hashlib.sha256(source.read_bytes()).hexdigest()[:16] if isinstance(source, Path) else source
    entry = entry_for(f"{package}-{key}", proof=f"node_modules/{package}/package.json")
    wanted = str(source) if is_packed else f"{package}@{source}"

    def install(_is_repair: bool) -> None:
        notify(f"Installing {wanted} ...")
        entry.folder.mkdir()
        (entry.folder / "package.json").write_text("{}")
        try:  # the one install script downloads CUDA's provider
            run_tool(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--", wanted], entry.folder)
        except BuildError as error:
            raise BuildError(f"cannot install {wanted}: {error}") from None
        if not (entry.folder / entry.proof).exists():
            raise BuildError(f"{wanted}: is not the package {package}")

    entry.provide(wanted, install, notify)
    return entry, (entry.folder / entry.proof).parent


def check_folder(package: str, folder: Path) -> None:
    """A folder is used where it is, with the dependencies that its own build installed."""
    stated = read_json(folder / "package.json", MIB)
    if not isinstance(stated, dict) or stated.get("name") != package or not isinstance(stated.get("version"), str):
        raise FileError(folder / "package.json", f"is not that of the package {package}")
