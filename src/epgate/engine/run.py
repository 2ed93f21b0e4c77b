"""Runs a plan through pytest in this process, untouched by the user's own pytest configuration."""

import contextlib
import os
from collections.abc import Iterator

import pytest

from epgate import bundled
from epgate.engine.items import Checks
from epgate.engine.plan import Plan, suite_files
from epgate.engine.recorder import Recorder, kill_descendants
from epgate.machine import usable_cores
from epgate.progress import Advance
from epgate.results.schema import Results

# An xdist worker takes as long to start as about this many items take to run.
_ITEMS_WORTH_A_PROCESS = 100
_WEIGHT_OF_A_PROVIDER = 10  # which compiles each model
_UNUSED_PLUGINS = (
    "cacheprovider",
    "doctest",
    "faulthandler",
    "junitxml",
    "logging",
    "pastebin",
    "stepwise",
    "terminal",
)
_PYTEST_VARIABLES = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS")


def run_plan(plan: Plan, processes: int | None = None, advance: Advance | None = None) -> Results:
    """`processes` is xdist's `-n`. None chooses by the cores and the amount of work."""
    if processes is None:
        weight = sum(_WEIGHT_OF_A_PROVIDER if build.installation.lane.can_fall_back else 1 for build in plan.builds)
        worthwhile = min(usable_cores(), len(plan.cases) * weight // _ITEMS_WORTH_A_PROCESS)
        processes = worthwhile if worthwhile > 1 else 0
    recorder = Recorder(plan, advance)
    try:
        with _own_environment():
            status = pytest.main(_arguments(plan, processes), plugins=[recorder, Checks(plan)])
        if status is pytest.ExitCode.USAGE_ERROR:
            recorder.note_problem("pytest did not start")
    except KeyboardInterrupt:
        recorder.note_problem("interrupted")
        kill_descendants()
    return recorder.results()


def _arguments(plan: Plan, processes: int) -> list[str]:
    return [
        *(str(suite_files()[check]) for check in plan.checks),
        *("-c", os.devnull, f"--rootdir={bundled.SUITES}", "--noconftest", "--import-mode=importlib"),
        *("--disable-plugin-autoload", "--assert=plain", "--capture=no", "-p", "epgate.plugin"),
        *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS),
        *(["-p", "xdist.plugin", "-n", str(processes)] if processes else []),
    ]


@contextlib.contextmanager
def _own_environment() -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in _PYTEST_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
