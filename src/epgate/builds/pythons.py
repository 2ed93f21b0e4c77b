"""Chooses the Python of a build: old releases have no wheels for new Pythons."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.tags import Tag, platform_tags

from epgate.builds.uv import run_uv
from epgate.common.errors import BuildError

_OLDEST = 8  # that the worker runs on
_NEWEST = max(sys.version_info.minor, 15)


@dataclass(frozen=True)
class Python:
    path: str
    minor: int


def pythons_for(tags: Iterable[Tag]) -> set[int]:
    """Lists the minor versions of CPython 3 that can install a wheel with these tags on this machine."""
    minors: set[int] = set()
    for tag in tags:
        named = re.fullmatch(r"(cp|py)3(\d*)", tag.interpreter)
        if named is None or tag.platform not in _platforms() or tag.abi.endswith("t"):
            continue
        lowest = int(named[2] or 0)
        minors.update(range(lowest, _NEWEST + 1) if named[1] == "py" or tag.abi == "abi3" else [lowest])
    return {minor for minor in minors if minor >= _OLDEST}


def requested_python(request: str) -> Python:
    """Finds the interpreter that `--python` names, as a version or a path."""
    if version := re.fullmatch(r"(?:python)?3\.(\d+)", request.strip()):
        path = _installed(int(version[1])) or _downloaded(int(version[1]))
    else:
        file = Path(os.path.expanduser(request))  # noqa: PTH111 - this never raises
        path = _found_by_uv(str(file.absolute()) if file.exists() else request)
    if path is None:
        raise BuildError(f"--python {request}: no such Python was found")
    asked = subprocess.run([path, "-I", "-c", "import sys; print(sys.version_info[1])"], capture_output=True)
    if asked.returncode or not asked.stdout.strip().isdigit():
        raise BuildError(f"--python {request}: {path} does not start")
    return Python(path, int(asked.stdout))


def choose_python(what: str, minors: Collection[int], requested: Python | None) -> str:
    """Takes the requested Python, else our own, else the newest that fits. Empty `minors` are not known."""
    needed = " or ".join(f"3.{minor}" for minor in sorted(minors))
    if requested:
        if minors and requested.minor not in minors:
            raise BuildError(f"{what} has no wheel for Python 3.{requested.minor}; it needs Python {needed}")
        return requested.path
    if not minors or sys.version_info.minor in minors:
        return sys.executable
    found = next(filter(None, map(_installed, sorted(minors, reverse=True))), None) or _downloaded(max(minors))
    if found is None:
        raise BuildError(f"{what} needs Python {needed}, and none was found; install one, or name it with --python")
    return found


@cache
def _platforms() -> frozenset[str]:
    return frozenset({"any", *platform_tags()})


def _installed(minor: int) -> str | None:
    if minor == sys.version_info.minor:
        return sys.executable
    # pyenv's shims hide every version but the selected one from uv.
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    hidden = sorted(pyenv.glob(f"versions/3.{minor}.*[0-9]/bin/python"))
    return _found_by_uv(f"3.{minor}") or (str(hidden[-1]) if hidden else None)


def _found_by_uv(request: str) -> str | None:
    with contextlib.suppress(BuildError):
        return run_uv("python", "find", "--no-project", "--", request)
    return None


def _downloaded(minor: int) -> str | None:
    with contextlib.suppress(BuildError):
        run_uv("python", "install", "--no-bin", f"3.{minor}")
    return _found_by_uv(f"3.{minor}")
