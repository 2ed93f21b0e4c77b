"""Runs uv."""

import os
import subprocess
from pathlib import Path

from epgate.errors import BuildError


def run_uv(*arguments: str | Path) -> str:
    """Its output. A failure is a `BuildError` with uv's own words."""
    from uv import find_uv_bin

    environment = {**os.environ, "UV_NO_PROGRESS": "1", "NO_COLOR": "1"}
    # Constraints that pin epgate's own environment would pin every build to one release.
    for variable in ("FORCE_COLOR", "UV_CONSTRAINT", "UV_OVERRIDE"):
        environment.pop(variable, None)
    if (index := environment.get("PIP_INDEX_URL")) and not environment.keys() & {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}:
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
    )
    if done.returncode:
        raise BuildError(" ".join(done.stderr.split())[-800:] or f"uv exited with {done.returncode}")
    return done.stdout.strip()
