"""Skips a test of a lane that cannot run here."""

import platform

import pytest

from epgate.builds.lane_files import load_lanes
from epgate.builds.needs import what_is_missing


def need(lane):
    if missing := what_is_missing(load_lanes()[lane]):
        pytest.skip(f"the lane {lane} cannot run here: {missing}")
    if platform.machine() != "x86_64":
        pytest.skip(f"the known issues of the lane {lane} were recorded on x86-64")
