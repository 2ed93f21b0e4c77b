"""A Vulkan driver for a machine that has no GPU: SwiftShader, which Debian ships with Chromium."""

import ctypes.util
import os
import shutil
import sys
from pathlib import Path

from epgate.builds import apt
from epgate.builds.cache import entry_for
from epgate.common.progress import Notify

# The oldest suite that has it, since it runs on the machine's own libc.
_PACKAGE, _SUITE = "chromium-common", "bookworm"
_FILES = ("libvulkan.so.1", "libvk_swiftshader.so", "vk_swiftshader_icd.json")


def what_is_missing() -> str | None:
    if _machine_has_a_driver() or not (lacking := apt.what_is_missing()):
        return None
    return (
        f"there is no GPU with a Vulkan driver. Debian has a software one, but {lacking}. "
        "Or install one, such as Mesa's lavapipe, and name its manifest in VK_ICD_FILENAMES"
    )


def driver_environment(notify: Notify) -> dict[str, str]:
    """Gives the variables that the worker needs, which are none where the machine has a driver of its own."""
    if _machine_has_a_driver():
        return {}
    entry = entry_for("swiftshader", proof=f"lib/{_FILES[0]}")
    libraries = entry.folder / "lib"

    def install(_is_repair: bool) -> None:
        notify(f"Unpacking the software Vulkan driver in Debian's {_PACKAGE} ...")
        apt.unpack([_PACKAGE], _SUITE, entry.folder / "all", with_dependencies=False)
        libraries.mkdir()
        for name in _FILES:
            shutil.copy(entry.folder / "all/usr/lib/chromium" / name, libraries)
        shutil.rmtree(entry.folder / "all")

    entry.provide(f"{_PACKAGE} of Debian {_SUITE}", install, notify)
    search_path = os.pathsep.join(filter(None, (str(libraries), os.environ.get("LD_LIBRARY_PATH"))))
    return {"LD_LIBRARY_PATH": search_path, "VK_ICD_FILENAMES": str(libraries / _FILES[2])}


def _machine_has_a_driver() -> bool:
    """Looks for a Vulkan driver on Linux. Other systems have Direct3D or Metal."""
    if sys.platform != "linux" or os.environ.keys() & {"VK_ICD_FILENAMES", "VK_DRIVER_FILES"}:
        return True
    has_gpu = any(Path("/dev").glob("dri/renderD*")) or Path("/dev/nvidia0").exists()
    return has_gpu and ctypes.util.find_library("vulkan") is not None
