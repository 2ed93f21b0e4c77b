"""The child process that lists and writes generated cases for `epgate.cases.generated`."""

import os
import sys
import threading
from pathlib import Path

import msgspec

from epgate.cases.generated import Job
from epgate.cases.generated_store import Entry, is_intact, locked, read_index, store, write_index
from epgate.cases.grids import Grid, find_grids
from epgate.common.errors import EpgateError, FileError
from epgate.corpus.parallel import in_parallel


def main() -> None:
    """Reads the jobs from stdin, and prints how many steps each was as it ends."""
    jobs = msgspec.json.decode(sys.stdin.buffer.readline(), type=list[Job])
    threading.Thread(target=_end_with_stdin, daemon=True).start()
    try:
        for job, _ in in_parallel(do_job, sorted(jobs, key=lambda job: -len(job.cases))):
            print(len(job.cases) or 1, flush=True)
    except EpgateError as error:
        sys.exit(str(error))


def do_job(job: Job) -> None:
    """Writes what the grid's folder lacks. Another process may have written it while this one waited for the lock."""
    # These import onnx, which the process that only deals out the jobs does without.
    from epgate.cases.write import case_files
    from epgate.recipes.build_case import build_named
    from epgate.recipes.catalog import recipes_in
    from epgate.recipes.profiles import with_profiles

    grid = Grid(Path(job.file), Path(job.folder))
    with locked(grid):
        places = {name: grid.folder / name.partition("/")[2] for name in job.cases}
        wanted = {name for name, place in places.items() if not is_intact(place)}
        is_listed = read_index(grid) is not None
        if is_listed and not wanted:
            return
        recipes, entries = recipes_in(grid.file), []
        if grid not in find_grids([grid.family]):
            raise FileError(grid.file, "or a module that it needs has changed meanwhile; run the command again")
        for name, recipe in recipes:
            entries.append(Entry(name, with_profiles(recipe.metadata, recipe.graph, recipe.feeds)))
            if name in wanted:
                case = build_named(name, recipe)
                store(places[name], case_files(case.model, case.data_sets, case.metadata))
                wanted.remove(name)
                if is_listed and not wanted:
                    return
        write_index(grid, entries)


def _end_with_stdin() -> None:
    """Ends this process, and so its own children, when the command that started it has ended."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(1)


if __name__ == "__main__":
    main()
