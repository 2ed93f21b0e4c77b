"""Keeps a range of releases from the commands that work on one build."""

from pathlib import Path

from epgate.builds.lane_files import load_lanes
from epgate.builds.spec import is_range
from epgate.common.errors import EpgateError


def refuse_range(spec: str, config: Path | None, message: str) -> None:
    """A lane of the user's may be pinned to one."""
    lane = load_lanes(config).get(spec.strip().lower())
    if is_range(lane.build or lane.version if lane else spec):
        raise EpgateError(message)
