"""Runs a plan through pytest in this process, untouched by the user's own pytest configuration."""

import contextlib
import os
from collections.abc import Iterator

import msgspec
import pytest

from epgate.builds.lanes import DEFAULT_LANE
from epgate.common import bundled
from epgate.common.machine import usable_cores
from epgate.common.progress import Advance
from epgate.engine.items import Checks
from epgate.engine.plan import Plan, suite_files
from epgate.engine.recorder import Recorder, kill_descendants
from epgate.engine.remote.xdist import Dispatch
from epgate.results.schema import Results, in_order
from epgate.results.union import union

# An xdist worker takes as long to start as about this many items take to run.
_ITEMS_WORTH_A_PROCESS = 200
_WEIGHT_OF_A_PROVIDER = 10  # which compiles each model
_LARGEST_BATCH = 25
_BATCHES_FOR_A_PROCESS = 40  # at least, so that all of them end at about the same time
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
    if not plan.host_groups:
        return _run(plan, None, processes, advance)
    away = {build.record.build for crew in plan.host_groups for build in crew[0].builds}
    parts = []
    if builds := [build for build in plan.builds if build.record.build not in away]:
        parts.append(_run(msgspec.structs.replace(plan, builds=builds, host_groups=[]), None, processes, advance))
    for crew in plan.host_groups:
        if not any("interrupted" in part.problems for part in parts):
            own = msgspec.structs.replace(plan, builds=crew[0].builds, machine=crew[0].machine, host_groups=[])
            parts.append(_run(own, Dispatch(own, crew), 0, advance))
            parts[-1].machines = [post.machine for post in crew]
    results = union(parts)
    results.builds = [build.record for build in plan.builds]
    results.results = in_order(results.results, results.builds)
    results.shard = plan.shard and msgspec.structs.replace(plan.shard, rows=len(results.results))
    return results


def _run(plan: Plan, dispatch: Dispatch | None, processes: int | None, advance: Advance | None) -> Results:
    if not dispatch and all(build.installation.lane.name == DEFAULT_LANE for build in plan.builds):
        batch = min(_LARGEST_BATCH, len(plan.cases) // (_BATCHES_FOR_A_PROCESS * (processes or usable_cores())))
        plan = msgspec.structs.replace(plan, batch=max(batch, 1))
    recorder = Recorder(plan, advance, only_checks=True)
    _record(recorder, dispatch.arguments() if dispatch else _local_arguments(plan, processes), dispatch)
    for rest in recorder.leftovers():
        again = Recorder(rest, only_checks=True, is_last_try=True)
        _record(again, [*_local_arguments(rest, processes or 1), f"--max-worker-restart={_LARGEST_BATCH}"])
        recorder.absorb(again)
    return recorder.results()


def _record(recorder: Recorder, arguments: list[str], dispatch: Dispatch | None = None) -> None:
    plugins = [recorder, Checks(recorder.plan), *filter(None, [dispatch])]
    try:
        with _own_environment():
            status = pytest.main([*arguments, *_common_arguments()], plugins=plugins)
        if status is pytest.ExitCode.USAGE_ERROR:
            recorder.note_problem("pytest did not start")
    except KeyboardInterrupt:
        recorder.note_problem("interrupted")
        kill_descendants()


def _common_arguments() -> list[str]:
    """xdist hands them to every worker, so none is a path."""
    return [
        *(f"--config-file={os.devnull}", "--noconftest", "--import-mode=importlib"),
        *("--disable-plugin-autoload", "--assert=plain", "--capture=no", "-pepgate.plugin"),
        *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS),
    ]


def _local_arguments(plan: Plan, processes: int | None) -> list[str]:
    if processes is None:
        weight = sum(_WEIGHT_OF_A_PROVIDER if build.installation.lane.can_fall_back else 1 for build in plan.builds)
        worthwhile = min(usable_cores(), len(plan.cases) * weight // _ITEMS_WORTH_A_PROCESS)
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
