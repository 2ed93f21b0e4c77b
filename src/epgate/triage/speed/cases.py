"""Which cases `--check speed` times, and the default ones, which are kept in the cache."""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import epgate
from epgate.builds.cache import cache_root
from epgate.cases.case import CaseFolder
from epgate.cases.metadata import FILE_NAME
from epgate.cases.select import name_filter, select_cases
from epgate.common.errors import EpgateError, FileError
from epgate.common.files import write_atomically
from epgate.common.progress import Notify

FAMILY = "speed"

_SOURCES = ("recipes/*.py", "reference/**/*.py", "cases/write.py", "cases/metadata.py", "triage/speed/cases.py")
_RECEIPT = "epgate-receipt.txt"
_SECONDS_KEPT = 7 * 86400  # of a set that another version of epgate wrote


def cases_to_time(paths: Sequence[Path], keyword: str, notify: Notify, config: Path | None = None) -> list[CaseFolder]:
    """Those under the paths. With no path, those of the speed set or, if `-k` matches none of them, of the corpus."""
    matches = name_filter(keyword)
    if not paths:
        return [case for case in speed_set(notify) if matches(case.name)] or select_cases((), keyword, config)
    ours = [path for path in paths if path.parts[:1] == (FAMILY,) and not os.path.exists(path)]  # noqa: PTH110
    if not ours:
        return select_cases(paths, keyword, config)
    others = [path for path in paths if path not in ours]
    found = [*_named(ours, speed_set(notify)), *(select_cases(others, "", config) if others else ())]
    if cases := [case for case in {case.name: case for case in found}.values() if matches(case.name)]:
        return cases
    raise EpgateError(f"-k {keyword!r} matches none of the {len(found)} cases.")


def is_of_the_set(case: CaseFolder) -> bool:
    return case.path.parent.parent == cache_root() / FAMILY and case.name == f"{FAMILY}/{case.path.name}"


def speed_set(notify: Notify) -> list[CaseFolder]:
    """Writes the set if it is not there, or not as it was written. Each state of the recipes has its own folder."""
    package = Path(epgate.__file__).parent
    sources = sorted(file for pattern in _SOURCES for file in package.glob(pattern))
    folder = cache_root() / FAMILY / _digest(package, sources)[:16]
    try:
        if not _is_intact(folder):
            with _locked(folder.parent, notify):
                if not _is_intact(folder):
                    _write(folder, notify)
                    _remove_unused(folder.parent)
        with contextlib.suppress(OSError):  # a cache may be read-only
            os.utime(folder)
        cases = sorted(case for case in folder.iterdir() if case.is_dir())
    except OSError as error:
        cause = f"the speed set cannot be written: {error.strerror or error} (EPGATE_CACHE moves the cache)"
        raise FileError(folder, cause) from None
    return [CaseFolder(f"{FAMILY}/{case.name}", case, None, case / FILE_NAME) for case in cases]


def _named(paths: Sequence[Path], cases: Sequence[CaseFolder]) -> Iterator[CaseFolder]:
    for path in paths:
        found = [case for case in cases if path.as_posix() in (FAMILY, case.name)]
        if not found:
            names = ", ".join(case.name for case in cases)
            raise FileError(path, f"no such folder, and no case of that name in the speed set: {names}")
        yield from found


def _digest(top: Path, files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(os.fsencode(file.relative_to(top).as_posix()) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _content(folder: Path) -> bytes:
    return _digest(folder, sorted(file for file in folder.glob("*/**/*") if file.is_file())).encode()


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _RECEIPT).read_bytes() == _content(folder)
    except OSError:
        return False


def _write(folder: Path, notify: Notify) -> None:
    """The receipt comes last, so a set that was cut short is written again."""
    notify(f"Writing the speed set into {folder}")
    # These import onnx, which a run that finds the set in place does not need.
    from epgate.cases.write import case_files, write_files
    from epgate.recipes.build_case import build_case
    from epgate.recipes.speed import recipes

    shutil.rmtree(folder, ignore_errors=True)
    for recipe in recipes():
        cooked = build_case(recipe.stating(allow_fallback=True))  # few providers take all of these ops
        write_files(folder / recipe.name, case_files(cooked.model, cooked.data_sets, cooked.metadata))
    write_atomically(folder / _RECEIPT, _content(folder))


def _remove_unused(sets: Path) -> None:
    for receipt in sets.glob(f"*/{_RECEIPT}"):
        if time.time() - receipt.parent.stat().st_mtime > _SECONDS_KEPT:
            shutil.rmtree(receipt.parent, ignore_errors=True)


@contextlib.contextmanager
def _locked(sets: Path, notify: Notify) -> Iterator[None]:
    import filelock

    sets.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(sets / "writing.lock")
    try:
        lock.acquire(timeout=5)
    except filelock.Timeout:
        notify("Waiting for another process that is writing the speed set")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
