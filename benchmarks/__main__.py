"""Exits 1 if a figure is above its limit."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measures import Measures
from epgate.common.machine import this_machine, usable_cores

NAMES = [name for name in vars(Measures) if not name.startswith("_")]


def main(names):
    if unknown := set(names) - set(NAMES):
        sys.exit(f"there is no measure {min(unknown)!r}; choose from {', '.join(NAMES)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"{this_machine().cpu}, {usable_cores()} cores")
    print(f"{'measure':<45}{'figure':>7}{'limit':>7}")
    missed = False
    with tempfile.TemporaryDirectory(prefix="epgate-bench-") as scratch:
        measures = Measures(Path(scratch))
        for name in names or NAMES:
            for what, figure, limit, behind in getattr(measures, name)():
                is_over = limit is not None and figure > limit
                missed |= is_over
                print(
                    f"{what:<45}{figure:>7.2f}{limit or '':>7}  {'MISSED' * is_over:<6}  {behind}".rstrip(), flush=True
                )
    return missed


sys.exit(main(sys.argv[1:]))
