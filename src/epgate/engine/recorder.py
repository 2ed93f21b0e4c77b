"""The plugin on the controller: hands out the plan, gathers the rows, and knows whether all of them came."""

import contextlib
import signal
import sys
import time
from collections.abc import Generator, Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
import pytest

from epgate import __version__
from epgate.common import bundled
from epgate.common.progress import Advance
from epgate.engine.checking import CheckResult
from epgate.engine.items import BATCH_KEY, REPORT_KEY, Batch
from epgate.engine.plan import Plan
from epgate.judging.evidence import FailureEvidence
from epgate.results.schema import CaseRecord, Corpus, IssueRecord, Results, Row, add_cases, in_order

PLAN_KEY = "epgate_plan"
_LOST_KEY = "epgate_lost"

_decode = msgspec.json.Decoder(CheckResult).decode
_decode_batch = msgspec.json.Decoder(Batch).decode


class Recorder:
    def __init__(
        self, plan: Plan, advance: Advance | None = None, *, only_checks: bool = False, is_last_try: bool = False
    ) -> None:
        """`only_checks` says that every item is of a bundled suite, and `is_last_try` that each was lost before."""
        self.plan = plan
        self._only_checks, self._is_last_try = only_checks, is_last_try
        self._reported: set[str] = set()
        self._lost_once: set[str] = set()
        self._batches: set[tuple[str, int, int]] = set()
        self._advance = advance
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self._session: pytest.Session | None = None
        self._rows: list[Row] = []
        self._cases: dict[str, CaseRecord] = {}
        self._evidence: dict[str, FailureEvidence] = {}
        self._problems: dict[str, None] = {}
        self._finished = 0
        self._is_collected = False
        self.other_failures = 0
        """Failed tests that are not checks, when pytest was given more than the suites."""

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None, None, None]:
        self._session = session
        with _holding_back_ctrl_c():
            yield

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput.setdefault(PLAN_KEY, self.plan.encode())  # a worker on another machine has its own

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        """No runtime is in that process, so its death says nothing of a check, which is run again, once."""
        if not self._is_a_check(crashitem):
            self.note_problem(f"a pytest worker died while it ran {crashitem}")
            return
        setattr(report, _LOST_KEY, True)
        if crashitem not in self._reported:  # or its rows came just before the end
            if self._is_last_try or crashitem in self._lost_once:
                self.note_problem(f"a pytest worker died twice while it ran {crashitem}")
                return
            if self.plan.batch == 1:  # a batch is one of the leftovers
                sched.mark_test_pending(crashitem)
        self._lost_once.add(crashitem)
        report.outcome = "rerun"

    def _is_a_check(self, nodeid: str) -> bool:
        assert self._session
        file = self._session.config.rootpath / nodeid.partition("::")[0]
        return self._only_checks or file.resolve().parent == bundled.SUITES

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.note_problem(f"{report.nodeid} cannot be collected: {_last_line(report.longreprtext)}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, _LOST_KEY):
            return
        if hasattr(report, BATCH_KEY):
            batch = _decode_batch(getattr(report, BATCH_KEY))
            self._batches.add(batch.place)
            for examination in batch.examinations:
                self._take(examination)
        if encoded := getattr(report, REPORT_KEY, None):
            self._take(_decode(encoded))
        elif hasattr(report, REPORT_KEY) or (hasattr(report, BATCH_KEY) and not report.passed):
            self.note_problem(report.longrepr if isinstance(report.longrepr, str) else _fault_in(report))
        else:
            self.other_failures += report.failed
        if report.when == "call" or (report.when == "setup" and not report.passed):
            self._finished += 1
            self._reported.add(report.nodeid)
            if self._advance and self._session:
                plan, items = self.plan, self._session.testscollected
                total = items if plan.batch == 1 else len(plan.cases) * len(plan.builds) * len(plan.checks)
                self._advance(total * self._finished // max(items, 1), total)

    def _take(self, examination: CheckResult) -> None:
        self._rows += examination.rows
        add_cases(self._cases, {row.case: examination.case for row in examination.rows[:1]})
        self._evidence |= examination.evidence

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._is_collected = exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:
            self.note_problem("interrupted")
        kill_descendants()

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self.note_problem(f"pytest failed: {_last_line(excinfo.exconly())}")
        return True

    def leftovers(self) -> Iterator[Plan]:
        """The batches that went with a pytest worker, case by case, so that one that kills it again costs no other."""
        plan = self.plan
        for number, build in enumerate(plan.builds if plan.batch > 1 and self._lost_once else ()):
            for check in plan.checks:
                starts = [
                    at for at in range(0, len(plan.cases), plan.batch) if (check, number, at) not in self._batches
                ]
                if starts and "interrupted" not in self._problems:
                    cases = [case for at in starts for case in plan.cases[at : at + plan.batch]]
                    yield msgspec.structs.replace(plan, cases=cases, builds=[build], checks=[check], batch=1)

    def absorb(self, other: "Recorder") -> None:
        """Takes the rows of a run of one of the `leftovers`."""
        self._rows += other._rows
        add_cases(self._cases, other._cases)
        self._evidence |= other._evidence
        self._problems |= other._problems
        if (
            other._session
            and other._session.testscollected == other._finished
            and (other._finished or other._is_collected)
        ):
            self._finished += -(-len(other.plan.cases) // self.plan.batch)

    def note_problem(self, problem: str) -> None:
        self._problems[problem] = None

    def results(self) -> Results:
        wanted = self._session.testscollected if self._session else 0
        shard = self.plan.shard  # which may be empty, and is still a part of its run
        is_collected = wanted > 0 or (shard is not None and self._is_collected)
        if not self._rows and wanted == self._finished and not self._problems and not shard:
            self.note_problem("nothing was selected: no check applies to these cases on these builds and levels")
        known = {row.known for row in self._rows}
        builds = [build.record for build in self.plan.builds]
        return Results(
            epgate=__version__,
            started=self._started.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - self._clock, 2),
            complete=is_collected and wanted == self._finished and not self._problems,
            strict=self.plan.strict,
            problems=list(self._problems),
            machine=self.plan.machine,
            builds=builds,
            shard=shard and msgspec.structs.replace(shard, rows=len(self._rows)),
            corpus=Corpus.of(self._cases),
            known_issues={
                i.id: IssueRecord(i.reason, i.upstream, i.fixed_by) for i in self.plan.issues if i.id in known
            },
            evidence=dict(sorted(self._evidence.items())),
            results=in_order(self._rows, builds),
        )


def kill_descendants(of: int | None = None) -> None:
    """Parents first, so that none lives to report the death of its child as a crash. Another's go with it."""
    import psutil

    try:
        root = psutil.Process(of)
        doomed = [root] * (of is not None) + root.children(recursive=True)
    except psutil.Error:
        return
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()


@contextlib.contextmanager
def _holding_back_ctrl_c() -> Iterator[None]:
    """xdist's workers inherit this, so that we stop them, and none dies in its imports with a traceback."""
    if sys.platform == "win32":
        yield
        return
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _fault_in(report: pytest.TestReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return f"{report.nodeid} raised {crash.message if crash else _last_line(report.longreprtext)}"


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
