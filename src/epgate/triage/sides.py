"""Gets the two sides of a comparison, each by running a build or by reading a stored results file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from epgate.builds.lane_files import load_lanes
from epgate.builds.spec import Range, parse_spec
from epgate.cases.discover import discover
from epgate.cases.select import name_filter
from epgate.engine.plan import Plan, Request, chosen_checks, chosen_levels, make_plan
from epgate.errors import EpgateError, FileError
from epgate.progress import Notify
from epgate.results.file import read_results
from epgate.results.schema import BuildRecord, Results, Row


@dataclass(frozen=True)
class Side:
    """One build's part of a run."""

    build: BuildRecord
    rows: list[Row]
    results: Results


def gather_sides(
    base: str, candidate: str, request: Request, run: Callable[[Plan], Results], notify: Notify
) -> tuple[Side, Side]:
    """Two builds share one run. A stored file is read first, so that a bad one costs no run."""
    texts = [base.strip(), candidate.strip()]
    sides = {text: _stored(Path(text), request) for text in texts if _is_results_file(text)}
    specs = [text for text in texts if text not in sides]
    for spec in specs:
        if isinstance(parse_spec(spec, load_lanes(request.config)).source, Range):
            raise EpgateError(f"each side of compare is one build or one results file, but {spec} is a range")
    if specs:
        plan = make_plan(replace(request, builds=specs), notify)
        results = run(plan)
        for planned in plan.builds:
            rows = [row for row in results.results if row.build == planned.record.build]
            sides |= dict.fromkeys(planned.specs, Side(planned.record, rows, results))
    return sides[texts[0]], sides[texts[1]]


def _is_results_file(text: str) -> bool:
    if text.lower().endswith(".json"):
        return True
    try:
        with Path(text).open("rb") as file:
            return file.read(64).strip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"{")
    except OSError:
        return False


def _stored(path: Path, request: Request) -> Side:
    """The rows of the file that the request selects."""
    results = read_results(path)
    if len(results.builds) != 1:
        names = ", ".join(build.build for build in results.builds) or "none"
        raise FileError(path, f"must hold the results of one build to be a side of compare, but holds {names}")
    matches, checks, levels = name_filter(request.keyword), chosen_checks(request), {None, *chosen_levels(request)}
    named = {case.name for case in discover(request.paths)} if request.paths else None
    rows = [
        row
        for row in results.results
        if row.check in checks and row.level in levels and matches(row.case) and (named is None or row.case in named)
    ]
    return Side(results.builds[0], rows, msgspec.structs.replace(results, results=rows))
