"""The plugin on the controller: hands out the plan, gathers the rows, and knows whether all of them came."""

import contextlib
import math
import signal
import sys
from collections.abc import Generator, Iterator
from typing import Any

import msgspec
import pytest

from epgate.common import bundled
from epgate.common.processes import kill_descendants
from epgate.common.progress import Advance
from epgate.engine.gathering import ResultsBuilder
from epgate.engine.items import REPORT_KEY, ItemReport, Place
from epgate.engine.plan import Plan
from epgate.results.schema import Results

PLAN_KEY = "epgate_plan"
_LOST_KEY = "epgate_lost"

_decode = msgspec.json.Decoder(ItemReport).decode


class Recorder:
    def __init__(
        self,
        plan: Plan,
        advance: Advance | None = None,
        *,
        only_checks: bool = False,
        retry_of: "Recorder | None" = None,
    ) -> None:
        """`only_checks` says that every item is of a bundled suite. A retry adds its rows to those of its run."""
        self.plan, self._retry_of = plan, retry_of
        self.gathered: ResultsBuilder = retry_of.gathered if retry_of else ResultsBuilder(plan)
        self._only_checks = only_checks
        self._reported: set[str] = set()
        self._lost_once: set[str] = set()
        self._batches: set[Place | None] = set()
        self._advance = advance
        self._session: pytest.Session | None = None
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
        """Runs a check again, once. No runtime is in the process that died, so that says nothing of the check."""
        if not self._is_a_check(crashitem):
            self.gathered.note_problem(f"a pytest worker died while it ran {crashitem}")
            return
        setattr(report, _LOST_KEY, True)
        if crashitem not in self._reported:  # or its rows came just before the end
            if self._retry_of or crashitem in self._lost_once:
                self.gathered.note_problem(f"a pytest worker died twice while it ran {crashitem}")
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
            self.gathered.note_problem(f"{report.nodeid} cannot be collected: {_last_line(report.longreprtext)}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, _LOST_KEY):
            return
        if encoded := getattr(report, REPORT_KEY, None):
            item = _decode(encoded)
            self._batches.add(item.place)
            for result in item.results:
                self.gathered.add(result)
            if not item.is_judged:
                self.gathered.note_problem(report.longrepr if isinstance(report.longrepr, str) else _fault_in(report))
        else:
            self.other_failures += report.failed
        if report.when == "call" or (report.when == "setup" and not report.passed):
            self._finished += 1
            self._reported.add(report.nodeid)
            if self._advance and self._session:
                plan, items = self.plan, self._session.testscollected
                total = items if plan.batch == 1 else len(plan.cases) * len(plan.builds) * len(plan.checks)
                self._advance(total * self._finished // max(items, 1), total)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._is_collected = exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:
            self.gathered.note_interrupt()
        kill_descendants()

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self.gathered.note_problem(f"pytest failed: {_last_line(excinfo.exconly())}")
        return True

    def leftovers(self) -> Iterator[Plan]:
        """The batches that went with a pytest worker, case by case, so that one that kills it again costs no other."""
        plan = self.plan
        for number, build in enumerate(plan.builds if plan.batch > 1 and self._lost_once else ()):
            for check in plan.checks:
                starts = [
                    at for at in range(0, len(plan.cases), plan.batch) if (check, number, at) not in self._batches
                ]
                if starts and not self.gathered.interrupted:
                    cases = [case for at in starts for case in plan.cases[at : at + plan.batch]]
                    yield msgspec.structs.replace(plan, cases=cases, builds=[build], checks=[check], batch=1)

    def count_retry(self, retry: "Recorder") -> None:
        """Counts the batches that a run of one of the `leftovers` has made up for."""
        wanted = retry._session.testscollected if retry._session else None
        if wanted == retry._finished and (wanted or retry._is_collected):
            self._finished += math.ceil(len(retry.plan.cases) / self.plan.batch)

    def results(self) -> Results:
        wanted, gathered = self._session.testscollected if self._session else 0, self.gathered
        shard = self.plan.shard  # which may be empty, and is still a part of its run
        is_collected = wanted > 0 or (shard is not None and self._is_collected)
        if not gathered.rows and wanted == self._finished and not gathered.problems and not shard:
            self.gathered.note_problem(
                "nothing was selected: no check applies to these cases on these builds and levels"
            )
        return gathered.results(complete=is_collected and wanted == self._finished and not gathered.problems)


@contextlib.contextmanager
def _holding_back_ctrl_c() -> Iterator[None]:
    """Blocks SIGINT. xdist's workers inherit that, so none dies in its imports with a traceback, and we stop them."""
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
