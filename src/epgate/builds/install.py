"""Installs one build into the cache."""

import hashlib
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from packaging.version import Version

from epgate.builds import nvidia
from epgate.builds.cache import Entry, entry_for
from epgate.builds.lanes import Lane
from epgate.builds.pythons import Python, choose_python
from epgate.builds.uv import run_uv
from epgate.common.errors import BuildError
from epgate.common.progress import Notify
from epgate.common.versions import release_of

# Earlier wheels were compiled against NumPy 1, and do not say so.
_FIRST_WITH_NUMPY_2 = Version("1.19.0")


@dataclass(frozen=True)
class Package:
    """What to hand to uv, and what it is known by."""

    name: str
    version: Version | None
    requirement: str
    pythons: Callable[[], Collection[int]]
    """Asked only when it must be installed, since the answer may need the network."""
    identity: str = ""
    """What tells it from others of the same name and version."""


def installed(package: Package, lane: Lane, python: Python | None, notify: Notify) -> Entry:
    """Gives the entry of a package, installed if need be, with what the lane adds, such as its plugin."""
    beside = lane.requires
    on_a_gpu = (lane.provider, *lane.then) if "nvidia" in lane.needs else ()
    identity = " ".join([package.identity, *beside, *on_a_gpu]).strip()
    digest = hashlib.sha256(identity.encode()).hexdigest()[:16] if identity else None
    parts = (package.name, package.version, digest, python and f"py3.{python.minor}")
    entry = entry_for("-".join(str(part) for part in parts if part))
    requirements = [package.requirement, *beside]

    def install(is_repair: bool) -> None:
        interpreter = choose_python(package.requirement, package.pythons(), python)
        notify(f"Installing {' and '.join(requirements)} ...")
        started = time.monotonic()
        is_old = package.version and release_of(str(package.version)) < _FIRST_WITH_NUMPY_2
        numpy = "numpy<2" if is_old and package.name.startswith("onnxruntime") else "numpy"
        # uv links files from a cache of its own, so what damaged a build has often damaged that too.
        # And it knows a local wheel by its path and time, which two pre-merge wheels can share.
        fresh = ["--no-cache"] if is_repair else ["--refresh-package", package.name] if package.identity else []
        try:
            run_uv("venv", "--quiet", "--no-project", "--python", interpreter, entry.folder)
            run_uv("pip", "install", "--quiet", "--python", entry.python, *fresh, "--", *requirements, numpy)
            if on_a_gpu and (libraries := nvidia.requirements_of(entry.folder, on_a_gpu)):
                notify(f"Installing {', '.join(libraries)} ...")
                run_uv("pip", "install", "--quiet", "--python", entry.python, "--", *libraries)
        except BuildError as error:
            raise BuildError(f"cannot install {package.requirement}: {error}") from None
        notify(f"Installed {package.requirement} in {time.monotonic() - started:.1f} s")

    entry.provide(" ".join(requirements), install, notify)
    return entry
