"""Runs uv."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from epgate.common.errors import BuildError

_PR_SET_PDEATHSIG = 1


def default_index() -> str:
    """Gives the package index that the environment names, as `URL` or `NAME=URL`, for listings and installs alike."""
    named = (os.environ.get(name, "").strip() for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"))
    return next(filter(None, named), "")


def run_uv(*arguments: str | Path) -> str:
    """Runs uv and gives its output. A failure is a `BuildError` with uv's own words."""
    from uv import find_uv_bin

    environment = {**os.environ, "UV_NO_PROGRESS": "1", "NO_COLOR": "1"}
    # Constraints that pin epgate's own environment would pin every build to one release.
    for variable in ("FORCE_COLOR", "UV_CONSTRAINT", "UV_OVERRIDE"):
        environment.pop(variable, None)
    if index := default_index():
        environment["UV_DEFAULT_INDEX"] = index
    # From the root, so that no project in the working folder lends its constraints or its Python version.
    done = subprocess.run(
        [find_uv_bin(), *arguments],
        cwd=Path(__file__).anchor,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        preexec_fn=_dying_with_us(),
    )
    if done.returncode < 0:
        raise BuildError(f"uv was stopped: {signal.strsignal(-done.returncode)}")
    if done.returncode:
        raise BuildError(" ".join(done.stderr.split())[-800:] or f"uv exited with {done.returncode}")
    return done.stdout.strip()


def _dying_with_us() -> Callable[[], object] | None:
    """Makes uv die with us. If it lived on without our lock, it would write into the next run's install."""
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(signal.SIGKILL)) if sys.platform == "linux" else None
