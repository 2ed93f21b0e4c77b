"""Exits 1 if a figure is above its limit, or if a measure could not be taken."""

import os
import resource
import sys
import tempfile
from pathlib import Path

from benchmarks.measures import GIB, Measures
from benchmarks.stopwatch import CommandError
from epgate.common.machine import this_machine, usable_cores

NAMES = [name for name in vars(Measures) if not name.startswith("_")]
_MOST_MEMORY = 8 * GIB
"""Of any one process. Past it a measure fails, and the machine does not."""


def main(names):
    if unknown := set(names) - set(NAMES):
        sys.exit(f"there is no measure {min(unknown)!r}; choose from {', '.join(NAMES)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    limits = (limit for limit in resource.getrlimit(resource.RLIMIT_DATA) if limit != resource.RLIM_INFINITY)
    resource.setrlimit(resource.RLIMIT_DATA, (min([_MOST_MEMORY, *limits]),) * 2)
    print(f"{this_machine().cpu}, {usable_cores()} cores")
    print(f"{'measure':<45}{'figure':>7}{'limit':>7}")
    with tempfile.TemporaryDirectory(prefix="epgate-bench-") as scratch:
        measures = Measures(Path(scratch))
        met = [_take(name, getattr(measures, name)) for name in names or NAMES]
    return not all(met)


def _take(name, measure):
    """Prints a measure's lines, and returns whether all are within their limits."""
    is_met = True
    try:
        for what, figure, limit, behind in measure():
            is_over = limit is not None and figure > limit
            is_met &= not is_over
            print(f"{what:<45}{figure:>7.2f}{limit or '':>7}  {'MISSED' * is_over:<6}  {behind}".rstrip(), flush=True)
    except CommandError as error:
        print(f"{name}: NOT MEASURED: {error}", flush=True)
        return False
    return is_met


sys.exit(main(sys.argv[1:]))
