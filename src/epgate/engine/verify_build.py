"""Keeps a build that was damaged in the cache from being blamed for what it got wrong."""

from pathlib import Path

from epgate.builds.cache import Entry
from epgate.common.errors import BuildError
from epgate.engine.plan import Plan
from epgate.results.schema import Results


def verify_builds(plan: Plan, results: Results) -> None:
    """Before a run, only sizes and times are looked at. A build that then disappoints is read byte for byte."""
    failing = {row.build for row in results.results if row.regression}
    away = {build.record.build for crew in plan.host_groups for build in crew[0].builds}
    for build in plan.builds:
        label, folder = build.record.build, build.installation.folder
        is_dead = any(f"the build {label} does not start" in problem for problem in results.problems)
        if folder is None or label in away or not (is_dead or label in failing):
            continue
        entry = Entry(Path(folder))
        if is_dead:
            entry.drop_bytecode()
        if not entry.verify():
            raise BuildError(
                f"the build {label} is damaged in the cache ({folder}), so its results do not count. "
                "The next run installs it again"
            )
