"""Which cases `--check speed` times, and the default ones, which are kept in the cache."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from epgate.builds.cache import entry_for
from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE
from epgate.builds.spec import parse_spec
from epgate.cases.case import CaseFolder
from epgate.cases.generated import list_generated
from epgate.cases.metadata import FILE_NAME
from epgate.cases.select import name_filter, select_cases
from epgate.common import bundled
from epgate.common.cache import cache_root
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify
from epgate.engine.request import Request

FAMILY = "speed"

_AMONG_NEIGHBOURS = ("-twice", "-fed", "-transposes", "-casts", "-qdq")
_NOT_ABOUT_SIZE = ("edges", "session")
_VERSION = re.compile(r"-v(\d+)(?:-|$)")
_COMMON_OPSET = 13

_SOURCES = (
    "recipes/*.py",
    "recipes/grids/*.py",
    "recipes/families/tree/_forest.py",
    "reference/**/*.py",
    "cases/write.py",
    "cases/metadata.py",
    "triage/speed/cases.py",
)


def cases_to_time(request: Request, notify: Notify) -> list[CaseFolder]:
    """Those under the paths. With no path, the default ones or, if `-k` matches none of them, those of the corpus."""
    paths, keyword, config, matches = request.paths, request.keyword, request.config, name_filter(request.keyword)
    if not paths:
        lanes = load_lanes(config)
        is_the_cpu = all(parse_spec(text, lanes).lane.name == DEFAULT_LANE for text in request.builds)
        cases = [*speed_set(notify), *(_one_of_each_kind(notify) if is_the_cpu and not request.quick else ())]
        return [case for case in cases if matches(case.name)] or select_cases((), keyword, config)
    ours = [path for path in paths if path.parts[:1] == (FAMILY,) and not os.path.exists(path)]  # noqa: PTH110
    if not ours:
        return select_cases(paths, keyword, config)
    others = [path for path in paths if path not in ours]
    found = [*_named(ours, speed_set(notify)), *(select_cases(others, "", config) if others else ())]
    if cases := [case for case in {case.name: case for case in found}.values() if matches(case.name)]:
        return cases
    raise EpgateError(f"-k {keyword!r} matches none of the {len(found)} cases.")


def _one_of_each_kind(notify: Notify) -> list[CaseFolder]:
    """Each form of a kernel in one version, each pattern that is rewritten, and the large cases."""
    chosen: dict[str, CaseFolder] = {}
    for case in sorted(list_generated(notify=notify), key=lambda each: _version_rank(each.folder.name)):
        family, _, name = case.folder.name.partition("/")
        is_wanted = name.endswith("-exported") if family == "optimizers" else not name.endswith(_AMONG_NEIGHBOURS)
        if is_wanted and family not in _NOT_ABOUT_SIZE:
            chosen.setdefault(_VERSION.sub("-", case.folder.name), case.folder)
    return sorted(chosen.values(), key=lambda case: case.name)


def _version_rank(name: str) -> tuple[bool, int]:
    """First the opset that most releases read, then later ones."""
    opset = int(match[1]) if (match := _VERSION.search(name)) else _COMMON_OPSET
    return opset < _COMMON_OPSET, abs(opset - _COMMON_OPSET)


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
