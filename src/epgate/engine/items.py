"""The pytest items of a bundled suite, by check, build and case. Fixtures would cost more than most cases."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import pytest

from epgate.builds.lanes import Lane
from epgate.cases.case import CaseFolder
from epgate.cases.metadata import Metadata, read_metadata
from epgate.cases.moved import names_of
from epgate.common import bundled
from epgate.common.errors import EpgateError, FileError
from epgate.common.vocabulary import MODES, Outcome
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.checking import Checker, CheckResult
from epgate.engine.plan import Plan
from epgate.engine.suites import Suite
from epgate.judging.contracts import check_lanes
from epgate.reports.failures import failure_lines, merge_levels
from epgate.results.schema import Row

Applies: TypeAlias = Callable[[Metadata, Lane], object]
"""The `where` of a check: whether it has a question for this case on this lane."""

Place: TypeAlias = tuple[str, int, int]
"""An item's check, and the positions in the plan of its build and of its first case."""

REPORT_KEY = "epgate_item"
"""The attribute of a test report that carries an `ItemReport`. xdist sends it to the controller."""


class ItemReport(msgspec.Struct):
    results: list[CheckResult] = []
    is_judged: bool = False
    """Each of the item's cases has its rows."""
    place: Place | None = None

    def attach_to(self, report: pytest.TestReport) -> None:
        setattr(report, REPORT_KEY, msgspec.json.encode(self).decode())


class CheckItem(pytest.Item):
    """One check on one build, of one case or of a batch: an item costs pytest and xdist a third of a small case."""

    def __init__(self, *, plan: Plan, work: Callable[[], Iterator[CheckResult]], place: Place, **kw: Any):
        super().__init__(**kw)
        self._plan, self._work, self.place = plan, work, place
        self.found = ItemReport(place=place)

    def runtest(self) -> None:
        for result in self._work():
            self.found.results.append(result)  # one by one, so that an exception loses none
        self.found.is_judged = True
        if self._plan.batch == 1:  # nobody reads pytest's own report of a batch
            conclude([row for result in self.found.results for row in result.rows], strict=self._plan.strict)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, EpgateError | pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Checks:
    """The plugin that turns each check of the bundled suites into items, wherever a plan is to be run."""

    def __init__(self, plan: Plan) -> None:
        self._checker = Checker(plan)
        self._read_metadata = cache(self._checked_metadata)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str, obj: Any) -> list[pytest.Item] | None:
        mark = (
            _check_mark(obj) if name.startswith("test") and collector.path.resolve().parent == bundled.SUITES else None
        )
        return None if mark is None else list(self._items(collector, name, obj, *mark.args, **mark.kwargs))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Sorts by build, with the modes last, so that their threads slow no other check."""
        items.sort(key=lambda each: (each.place[1], each.place[0] == MODES) if isinstance(each, CheckItem) else (-1, 0))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CheckItem) and call.when == "call":
            item.found.attach_to(report)
            item.found = ItemReport(place=item.place)
        return report

    def pytest_unconfigure(self) -> None:
        self._checker.close()

    def _checked_metadata(self, path: Path) -> Metadata:
        check_lanes(metadata := read_metadata(path), path, self._checker.plan.runtimes)
        return metadata

    def _metadata_of(self, case: CaseFolder) -> Metadata:
        """The metadata, or none if it cannot be read. The check `outputs` reports that."""
        try:
            return self._read_metadata(case.metadata_file) if case.metadata_file else Metadata()
        except FileError:
            return Metadata()

    def _items(
        self, parent: pytest.Collector, name: str, suite: Suite, check: str, where: Applies | None = None
    ) -> Iterator[pytest.Item]:
        def those_of(cases: Sequence[CaseFolder], build: PlannedBuild) -> Iterator[CaseFolder]:
            lane = build.installation.lane
            cases = [case for case in cases if plan.runs(case, lane)]
            if check == MODES:
                return (c for c in cases if plan.modes.covers(c, partial(self._metadata_of, c), lane))
            return (c for c in cases if not where or applies(where, c, lane, self._read_metadata))

        def work(cases: Sequence[CaseFolder], build: PlannedBuild) -> Iterator[CheckResult]:
            return (self._checker.check(check, suite, case, build) for case in those_of(cases, build))

        plan = self._checker.plan
        for number, build in enumerate(plan.builds if check in plan.checks else ()):
            for at in range(0, len(plan.cases), plan.batch):
                cases = plan.cases[at : at + plan.batch]
                if plan.batch > 1 or any(those_of(cases, build)):
                    title = f"{name}[{title_of(cases[0], build)}]" + (f"+{len(cases) - 1}" if cases[1:] else "")
                    item = CheckItem.from_parent(
                        parent, name=title, plan=plan, work=partial(work, cases, build), place=(check, number, at)
                    )
                    item.extra_keyword_matches.update(names_of(cases[0].name)[1:])
                    yield item


def conclude(rows: Sequence[Row], *, strict: bool) -> None:
    """Ends a test as its rows say."""
    if failing := [r for r in rows if r.regression or r.outcome is Outcome.INVALID or (strict and r.is_stale)]:
        pytest.fail(failure_text(failing), pytrace=False)
    if expected := [row for row in rows if row.expected]:
        pytest.xfail(f"known issue {expected[0].known}")
    if not any(row.outcome is Outcome.PASS for row in rows):
        pytest.skip(rows[0].outcome if rows else "the check does not apply")


def failure_text(rows: Sequence[Row]) -> str:
    return "\n".join(line for same in merge_levels(rows) for line in failure_lines(same))


def title_of(case: CaseFolder | None, build: PlannedBuild | None) -> str:
    """In ASCII, since pytest puts an item's name in an environment variable, and xdist in its messages."""
    parts = (case.name if case else "", build.record.build if build else "")
    return "-".join(filter(None, parts)).encode("unicode_escape").decode()


def applies(where: Applies, case: CaseFolder, lane: Lane, read: Callable[[Path], Metadata] = read_metadata) -> bool:
    """Metadata that cannot be read may hold a contract, so the case gets an item, which reports it."""
    try:
        return bool(where(read(case.metadata_file) if case.metadata_file else Metadata(), lane))
    except FileError:
        return True


def _check_mark(function: object) -> pytest.Mark | None:
    marks = getattr(function, "pytestmark", [])
    return next((mark for mark in marks if mark.name == "check"), None) if isinstance(marks, list) else None
