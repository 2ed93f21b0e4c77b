"""One step of `git bisect run`. Only what is wrong with the build skips a commit; any other fault is raised."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from epgate.builds.lane_files import load_lanes
from epgate.builds.pythons import requested_python
from epgate.builds.spec import parse_spec
from epgate.cases.read import read_case
from epgate.cases.select import select_cases
from epgate.common.errors import BuildError, EpgateError, FileError
from epgate.common.vocabulary import Outcome
from epgate.engine.build_probe import refuse_range
from epgate.engine.gate import Gate
from epgate.engine.request import Request
from epgate.reports.failures import failure_lines, merge_levels
from epgate.reports.text import Line, printable
from epgate.results.schema import Results


class Mark(IntEnum):
    """The exit codes that git reads."""

    OLD = 0
    NEW = 1
    SKIP = 125


@dataclass(frozen=True)
class Step:
    mark: Mark
    reason: str
    results: Results | None = None

    def report(self) -> Iterator[Line]:
        failures = [row for row in self.results.results if row.outcome.is_failure] if self.results else []
        for rows in merge_levels(failures):
            yield from map(Line, failure_lines(rows))
        word = {Mark.OLD: "old (good)", Mark.NEW: "new (bad)", Mark.SKIP: "skip"}[self.mark]
        yield from (Line(printable(line), "bold") for line in f"{word}: {self.reason}".split("\n"))


def take_step(request: Request, gate: Gate, *, seek_fix: bool) -> Step:
    _check_all_but_the_build(request)
    try:
        plan = gate.plan(request)
    except (BuildError, FileError) as error:
        if isinstance(error, FileError) and error.path.suffix.lower() != ".whl":
            raise
        return Step(Mark.SKIP, str(error))
    results = gate.run(plan)
    invalid = [row.detail for row in results.results if row.outcome is Outcome.INVALID]
    if invalid or not results.complete:
        raise EpgateError("; ".join(invalid[:1] or results.obstacles()))
    if any(row.outcome.is_failure for row in results.results):
        return Step(Mark.OLD if seek_fix else Mark.NEW, "it fails on this build", results)
    passed = {row.case for row in results.really_run()}
    for row in results.results:
        if row.outcome is Outcome.FALLBACK or (row.outcome is Outcome.UNSUPPORTED and row.case not in passed):
            return Step(Mark.SKIP, f"{row.case} is {row.outcome} on this build: {row.detail}", results)
    return Step(Mark.NEW if seek_fix else Mark.OLD, "it passes on this build", results)


def _check_all_but_the_build(request: Request) -> None:
    """A mistake that is the same at every commit must show at the first, even if that one has no build."""
    if len(request.builds) != 1:
        raise EpgateError("--git judges one build: give --build once, with the wheel or folder that each commit makes")
    request.chosen_checks()
    request.chosen_levels()
    if request.python:
        requested_python(request.python)
    text, lanes = request.builds[0].strip(), load_lanes(request.config)
    advice = "leave out --git to search releases"
    refuse_range(text, request.config, "--git judges one build", advice)
    try:
        parse_spec(text, lanes)
    except BuildError:
        lane = re.match(r"([\w-]+)@", text)
        if not text or (lane and lane[1].lower() not in lanes and not Path(text).exists()):
            raise
    for folder in select_cases(request.paths, request.keyword, request.config):
        read_case(folder)
