"""Which cases `--check speed` times, and the default ones, which are kept in the cache."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from epgate.builds.cache import entry_for
from epgate.cases.case import CaseFolder
from epgate.cases.metadata import FILE_NAME
from epgate.cases.select import name_filter, select_cases
from epgate.common import bundled
from epgate.common.cache import cache_root
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify

FAMILY = "speed"

_SOURCES = ("recipes/*.py", "reference/**/*.py", "cases/write.py", "cases/metadata.py", "triage/speed/cases.py")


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
    return case.path.is_relative_to(cache_root()) and case.name == f"{FAMILY}/{case.path.name}"


def speed_set(notify: Notify) -> list[CaseFolder]:
    """Writes the set into the cache unless it is intact there. Each state of the recipes has its own entry."""
    sources = sorted(file for pattern in _SOURCES for file in bundled.PACKAGE.glob(pattern))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
    entry = entry_for(f"{FAMILY}-set-{digest[:16]}", proof="lib")
    entry.provide("the recipes of the speed set", lambda _: _write(entry.folder / "lib", notify), notify)
    cases = sorted((entry.folder / "lib").iterdir())
    return [CaseFolder(f"{FAMILY}/{case.name}", case, None, case / FILE_NAME) for case in cases]


def _named(paths: Sequence[Path], cases: Sequence[CaseFolder]) -> Iterator[CaseFolder]:
    for path in paths:
        found = [case for case in cases if path.as_posix() in (FAMILY, case.name)]
        if not found:
            names = ", ".join(case.name for case in cases)
            raise FileError(path, f"no such folder, and no case of that name in the speed set: {names}")
        yield from found


def _write(folder: Path, notify: Notify) -> None:
    notify(f"Writing the speed set into {folder}")
    # These import onnx, which a run that finds the set in place does not need.
    from epgate.cases.write import case_files, write_files
    from epgate.recipes.build_case import build_case
    from epgate.recipes.speed import recipes

    for recipe in recipes():
        built = build_case(recipe.stating(allow_fallback=True))  # few providers take all of these ops
        write_files(folder / recipe.name, case_files(built.model, built.data_sets, built.metadata))
