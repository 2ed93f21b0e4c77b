"""Generated cases: lists them, and writes those that a command needs. Recipes run in a child process."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from epgate.cases.case import CaseFolder
from epgate.cases.generated_store import is_intact, prune, read_index
from epgate.cases.grids import find_grids, generated_root
from epgate.cases.metadata import FILE_NAME, Metadata
from epgate.common import bundled
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Advance, Notify, Progress

_SECONDS_BETWEEN_LINES = 10


@dataclass(frozen=True)
class GeneratedCase:
    """A case of a grid. Its folder exists only once `write_generated` has been given it."""

    folder: CaseFolder
    metadata: Metadata


class Job(msgspec.Struct, frozen=True):
    """What the child is to do for one grid: write its index, and these of its cases."""

    file: str
    folder: str
    cases: tuple[str, ...] = ()


def list_generated(families: Collection[str] | None = None, notify: Notify | None = None) -> list[GeneratedCase]:
    """The generated cases of these families, or of all, in the order of their names. It writes none of them."""
    grids = find_grids(families)
    indexes = {grid: read_index(grid) for grid in grids}
    if unlisted := [grid for grid, index in indexes.items() if index is None]:
        jobs = [Job(str(grid.file), str(grid.folder)) for grid in unlisted]
        _run_child(jobs, partial(_slow_work, "Listing the grids of generated cases", notify))
        indexes |= {grid: read_index(grid) for grid in unlisted}
    found: dict[str, GeneratedCase] = {}
    for grid, index in indexes.items():
        if index is None:
            raise FileError(grid.folder, "was removed while it was written; run the command again")
        for entry in index:
            path = grid.folder / entry.name.partition("/")[2]
            folder = CaseFolder(entry.name, path, bundled.CORPUS, path / FILE_NAME, generated=True)
            if entry.name in found:
                raise FileError(grid.file, f"{entry.name} is the name of two recipes")
            found[entry.name] = GeneratedCase(folder, entry.metadata)
    for family in {grid.family for grid in grids}:
        for committed in (bundled.CORPUS / family).glob("*"):
            if f"{family}/{committed.name}" in found:
                raise FileError(committed, "has the name of a generated case")
    return [found[name] for name in sorted(found)]


def generated_metadata(cases: Sequence[CaseFolder]) -> dict[CaseFolder, Metadata]:
    """The metadata of those cases that are generated, whether or not they were written."""
    families = {case.name.partition("/")[0] for case in cases if case.generated}
    return {case.folder: case.metadata for case in list_generated(families)}


def write_generated(
    cases: Sequence[CaseFolder], notify: Notify | None = None, progress: Progress | None = None
) -> list[CaseFolder]:
    """Writes those of the cases that are generated and are absent from the cache or damaged, and returns them."""
    missing = [case for case in cases if case.generated and not case.origin and not is_intact(case.path)]
    if not missing:
        return []
    grids = find_grids()
    jobs = [
        Job(str(grid.file), str(grid.folder), names)
        for grid in grids
        if (names := tuple(case.name for case in missing if case.path.parent == grid.folder))
    ]
    if notify:
        notify(f"Writing {len(missing):,} generated case{'s' * (len(missing) > 1)} into {generated_root()}")
    what = "Writing generated cases"
    _run_child(jobs, partial(progress, what) if progress else partial(_slow_work, what, notify))
    for case in missing:
        if not is_intact(case.path):
            raise FileError(case.path, "was not written, as its recipe or the cache has changed; run the command again")
    prune(generated_root(), grids)
    return missing


def _run_child(jobs: Sequence[Job], progress: Callable[[], contextlib.AbstractContextManager[Advance]]) -> None:
    """Runs `epgate.corpus.generate`, which prints the steps of each job that it ends, and stops when its input does."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8"}
    total, done = sum(len(job.cases) or 1 for job in jobs), 0
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors,
        progress() as advance,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "epgate.corpus.generate"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
        ) as child,
    ):
        assert child.stdin and child.stdout  # noqa: PT018
        with contextlib.suppress(BrokenPipeError):  # its exit code says more
            child.stdin.write(msgspec.json.encode(jobs) + b"\n")
            child.stdin.flush()
        for line in child.stdout:
            if line.strip().isdigit():
                advance(done := done + int(line), total)
        if code := child.wait():
            errors.seek(0)
            cause = errors.read().strip()[-2000:] or f"the process that writes them ended with code {code}"
            raise EpgateError(f"the generated cases cannot be written: {cause}")


@contextlib.contextmanager
def _slow_work(what: str, notify: Notify | None) -> Iterator[Advance]:
    """Reports progress as a line now and then."""
    last = time.monotonic()

    def advance(done: int, total: int) -> None:
        nonlocal last
        if notify and time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            notify(f"{what}: {done:,} of {total:,}")

    yield advance
