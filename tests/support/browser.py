"""Finds the Chromium that the tests of the HTML report drive, and installs Debian's where it can."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_NAMES = ("chromium", "chromium-browser", "google-chrome")


def chromium(lock: Path) -> str:
    """With none to be had the test is skipped, or fails under EPGATE_REQUIRE_BROWSER."""
    if named := os.environ.get("EPGATE_CHROMIUM"):
        return shutil.which(named) or pytest.fail(f"EPGATE_CHROMIUM names {named}, which is no program")
    with FileLock(lock):
        why = "" if _on_the_path() else _install()
        if found := _on_the_path():
            return found
    give_up = pytest.fail if os.environ.get("EPGATE_REQUIRE_BROWSER") else pytest.skip
    return give_up(f"the HTML report is untested: no Chromium is on PATH or in EPGATE_CHROMIUM, and {why}")


def _on_the_path() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


def _install() -> str:
    """Returns what to say if there is still none."""
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return "only root can install it, with apt-get"
    apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    options = {"env": {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}, "capture_output": True, "text": True}
    subprocess.run([*apt, "update"], **options)
    done = subprocess.run([*apt, "install", "-y", "--no-install-recommends", "chromium"], **options)
    return f"apt-get did not install it: {done.stderr.strip()[-300:]}"
