"""Another CPU under QEMU's user mode, and for Arm a Python to go with it. Both come from Debian."""

import hashlib
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from epgate.builds import apt
from epgate.builds.cache import Entry, entry_for
from epgate.builds.lanes import Emulator
from epgate.builds.uv import run_uv
from epgate.common.errors import BuildError
from epgate.common.progress import Notify

# Its QEMU is linked statically, and so runs on any libc.
_SUITE, _PYTHON = "trixie", "3.13"
_ARCHITECTURES = ("x86_64", "aarch64")

SLOWDOWN = 10
"""By which a timeout is stretched."""


def launcher_for(emulator: Emulator, notify: Notify) -> tuple[str, ...]:
    entry = entry_for(f"qemu-{_SUITE}", proof=f"qemu-{_ARCHITECTURES[0]}")

    def install(_is_repair: bool) -> None:
        notify(f"Unpacking qemu-user of Debian {_SUITE} ...")
        apt.unpack(["qemu-user"], _SUITE, entry.folder / "all", with_dependencies=False)
        for architecture in _ARCHITECTURES:
            shutil.move(entry.folder / f"all/usr/bin/qemu-{architecture}", entry.folder)
        shutil.rmtree(entry.folder / "all")

    entry.provide(f"qemu-user of Debian {_SUITE}", install, notify)
    root = ("-L", str(_arm_system(notify))) if emulator.architecture == "aarch64" else ()
    return (str(entry.folder / f"qemu-{emulator.architecture}"), "-cpu", emulator.model, *root)


def arm_python(notify: Notify) -> Path:
    return _arm_system(notify) / "usr/bin/python3"


def arm_packages(name: str, requirements: Sequence[str], identity: str, notify: Notify) -> Entry:
    """A folder of packages for `arm_python`, with NumPy among them."""
    digest = hashlib.sha256(" ".join([*requirements, identity]).encode()).hexdigest()[:8]
    entry = entry_for(f"{name}-aarch64-{digest}", proof="numpy/__init__.py")

    def install(_is_repair: bool) -> None:
        notify(f"Installing {' and '.join(requirements) or 'NumPy'} for Arm ...")
        target = ["--python-platform", "aarch64-manylinux_2_39", "--python-version", _PYTHON, "--only-binary", ":all:"]
        try:
            run_uv(
                "pip",
                "install",
                "--quiet",
                "--python",
                sys.executable,
                *target,
                "--target",
                entry.folder,
                "--",
                *requirements,
                "numpy",
            )
        except BuildError as error:
            raise BuildError(f"cannot install {' '.join(requirements)} for Python {_PYTHON} on Arm: {error}") from None

    entry.provide(" ".join([*requirements, "for Arm"]), install, notify)
    return entry


def _arm_system(notify: Notify) -> Path:
    entry = entry_for(f"debian-{_SUITE}-arm64", proof="usr/bin/python3")

    def install(_is_repair: bool) -> None:
        notify(f"Unpacking Python for Arm, of Debian {_SUITE} ...")
        apt.unpack(["python3", "libstdc++6"], _SUITE, entry.folder, with_dependencies=True, architecture="arm64")
        (entry.folder / "lib").symlink_to("usr/lib")
        shutil.rmtree(entry.folder / "etc", ignore_errors=True)

    entry.provide(f"python3 for arm64 of Debian {_SUITE}", install, notify)
    return entry.folder
