"""What a lane needs of the machine, asked without installing anything."""

import platform
import shutil
import sys

from epgate.builds import apt, npm, nvidia, vulkan
from epgate.builds.lanes import Lane, Need


def what_is_missing(lane: Lane, *, pinned: bool = True) -> str | None:
    """Says what the machine lacks and how to get it. `pinned` is false for a build that the user names."""
    if lane.launcher:
        return None if shutil.which(lane.launcher[0]) else f"its launcher {lane.launcher[0]} is not there"
    if lane.command and not shutil.which(lane.command[0]):
        return f"the command {lane.command[0]} is not there. {lane.hint}".strip()
    if lane.is_from_npm and (lacking := npm.what_is_missing()):
        return lacking
    if lane.emulator and (lacking := apt.what_is_missing()):
        return f"it runs under Debian's QEMU, and {lacking}"
    if pinned and lane.debian and (lacking := apt.what_is_missing()):
        return f"it runs on Debian's build of ONNX Runtime, and {lacking}. {lane.hint}".strip()
    return next(filter(None, (_unmet(need) for need in lane.needs if pinned or need in ("nvidia", "vulkan"))), None)


def _unmet(need: Need) -> str | None:
    match need:
        case "linux":
            return None if sys.platform == "linux" else "its pinned build runs only on Linux"
        case "x86_64":
            is_x86 = platform.machine().lower() in ("x86_64", "amd64")
            return None if is_x86 else "its pinned build runs only on x86-64"
        case "nvidia":
            return nvidia.what_is_missing()
        case "vulkan":
            return vulkan.what_is_missing()
