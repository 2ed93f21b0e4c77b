"""Runs a plan through pytest in this process, untouched by the user's own pytest configuration."""

import contextlib
import os
from collections.abc import Iterator
from typing import Protocol

import msgspec
import pytest

from epgate.builds import nvidia
from epgate.common import bundled
from epgate.common.machine import usable_cores
from epgate.common.processes import kill_descendants
from epgate.common.progress import Advance
from epgate.engine.build_probe import verify_builds
from epgate.engine.items import Checks
from epgate.engine.plan import Plan
from epgate.engine.recorder import Recorder
from epgate.engine.suites import suite_files
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.results.schema import Results

# An xdist worker takes as long to start as about this many items take to run.
_ITEMS_WORTH_A_PROCESS = 200
_WEIGHT_OF_A_PROVIDER = 10  # which compiles each model
_LARGEST_BATCH = 25
_BATCHES_FOR_A_PROCESS = 40  # at least, so that all of them end at about the same time
_UNUSED_PLUGINS = "cacheprovider doctest faulthandler junitxml logging pastebin stepwise terminal"
_PYTEST_VARIABLES = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS")


class Distributor(Protocol):
    """A plugin that hands the items to workers of its own."""

    def arguments(self) -> list[str]: ...


def run_plan(
    plan: Plan, processes: int | None = None, advance: Advance | None = None, distributor: Distributor | None = None
) -> Results:
    """`processes` is xdist's `-n`. None chooses by the cores and the amount of work."""
    if not distributor and all(build.installation.lane.provider == CPU_PROVIDER for build in plan.builds):
        batch = min(_LARGEST_BATCH, len(plan.cases) // (_BATCHES_FOR_A_PROCESS * (processes or usable_cores())))
        plan = msgspec.structs.replace(plan, batch=max(batch, 1))
    recorder = Recorder(plan, advance, only_checks=True)
    _record(recorder, distributor.arguments() if distributor else _local_arguments(plan, processes), distributor)
    for rest in recorder.leftovers():
        retry = Recorder(rest, only_checks=True, retry_of=recorder)
        _record(retry, [*_local_arguments(rest, processes or 1), f"--max-worker-restart={_LARGEST_BATCH}"])
        recorder.count_retry(retry)
    results = recorder.results()
    if not distributor:
        verify_builds(plan.builds, results)
    return results


def _record(recorder: Recorder, arguments: list[str], distributor: Distributor | None = None) -> None:
    plugins = [recorder, Checks(recorder.plan), *filter(None, [distributor])]
    try:
        with _own_environment():
            status = pytest.main([*arguments, *_common_arguments()], plugins=plugins)
        if status is pytest.ExitCode.USAGE_ERROR:
            recorder.gathered.note_problem("pytest did not start")
    except KeyboardInterrupt:
        recorder.gathered.note_interrupt()
        kill_descendants()


def _common_arguments() -> list[str]:
    """xdist hands them to every worker, so none is a path."""
    return [
        *(f"--config-file={os.devnull}", "--noconftest", "--import-mode=importlib"),
        *("--disable-plugin-autoload", "--assert=plain", "--capture=no", "-pepgate.plugin"),
        *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS.split()),
    ]


def _local_arguments(plan: Plan, processes: int | None) -> list[str]:
    if processes is None:
        lanes = [build.installation.lane for build in plan.builds]
        weight = sum(_WEIGHT_OF_A_PROVIDER if lane.capabilities.fallback or lane.emulator else 1 for lane in lanes)
        worthwhile = min(usable_cores(), len(plan.cases) * weight // _ITEMS_WORTH_A_PROCESS)
        worthwhile = (
            min(worthwhile, nvidia.gpu_count()) if any("nvidia" in lane.needs for lane in lanes) else worthwhile
        )
        processes = worthwhile if worthwhile > 1 else 0
    return [
        *(["-pepgate.engine.xdist_tuning"] if processes else []),
        *(str(suite_files()[check]) for check in plan.checks),
        f"--rootdir={bundled.SUITES}",
        *(["-pxdist.plugin", "-n", str(processes)] if processes else []),
    ]


@contextlib.contextmanager
def _own_environment() -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in _PYTEST_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
