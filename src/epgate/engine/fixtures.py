"""The fixtures `case`, `build` and `verdicts`, for a user's own suite."""

import os
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import pytest

from epgate.cases.case import Case, CaseFolder
from epgate.common.errors import EpgateError, FileError
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.checking import Checker, CheckResult
from epgate.engine.items import Applies, ItemReport, applies, conclude, failure_text, title_of
from epgate.engine.plan import Plan
from epgate.engine.user_test import Session, assess_test, verdicts_of
from epgate.judging.verdict import Verdicts
from epgate.reports import shell
from epgate.reports.text import printable
from epgate.runner import Runner

# Tests are parametrized through a name of ours, which leaves alone a user's own `case` or `build`.
_SUBJECT = "_epgate_subject"
_CASE, _BUILD = "_epgate_case", "_epgate_build"
_IDLE_KEY = "epgate_idle"


@dataclass(frozen=True)
class _Subject:
    """What one test is run on, or why it cannot be."""

    title: str
    folder: CaseFolder | None = None
    planned: PlannedBuild | None = None
    problem: str = ""


@dataclass
class _Test:
    """What the fixtures gave one test, and what came of it."""

    subject: _Subject
    case: Case | None = None
    sessions: list[Session] | None = None
    """None if it did not take `build`."""
    verdicts: Verdicts | None = None
    result: CheckResult | None = None


_TEST = pytest.StashKey[_Test]()


class Fixtures:
    """It plans only once a test asks for a fixture, so that other tests wait for no install and fail for none."""

    def __init__(self, make_plan: Callable[[], Plan]) -> None:
        self._make_plan = make_plan
        self._build: Runner | None = None
        self._idle = self._ran = False

    @cached_property
    def _checker(self) -> Checker | EpgateError:
        try:
            return Checker(self._make_plan())
        except EpgateError as error:
            return error

    @property
    def _ready(self) -> Checker:
        if isinstance(self._checker, EpgateError):
            _fail(str(self._checker))
        return self._checker

    @pytest.fixture
    def case(self, _epgate_case: _Test) -> Case:
        """Each of the project's cases, or of those under --cases."""
        test, subject = _epgate_case, _epgate_case.subject
        assert subject.folder is not None
        try:
            test.case = self._ready.plan.read(subject.folder)
        except FileError as error:
            _fail(str(error))
        return test.case

    @pytest.fixture
    def build(self, _epgate_build: _Test) -> Runner:
        """Each build of --build, which runs in a process of its own."""
        planned, plan = _epgate_build.subject.planned, self._ready.plan
        assert planned is not None
        if self._build is None or self._build.installation is not planned.installation:
            self._close()
            self._build = plan.runner_for(planned)
        sessions = _epgate_build.sessions = []
        self._build.observer = lambda case, each: sessions.append(Session(case, each.level, each.fault, each.placement))
        return self._build

    @pytest.fixture
    def verdicts(self, _epgate_case: _Test, _epgate_build: _Test, case: Case, build: Runner) -> Verdicts:
        """Takes the test's verdict for each level, and holds them against the known issues."""
        _epgate_case.verdicts = Verdicts()
        return _epgate_case.verdicts

    @pytest.fixture
    def _epgate_case(self, _epgate_subject: _Test) -> _Test:
        return _epgate_subject

    @pytest.fixture
    def _epgate_build(self, _epgate_subject: _Test) -> _Test:
        return _epgate_subject

    @pytest.fixture
    def _epgate_subject(self, request: pytest.FixtureRequest) -> _Test:
        if not hasattr(request, "param"):
            _fail("`case` and `build` parametrize a test, so it or one of its fixtures must take them as arguments")
        test = request.node.stash[_TEST] = _Test(request.param)
        if test.subject.problem:
            _fail(test.subject.problem)
        return test

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        mark = metafunc.definition.get_closest_marker("check")
        wanted = [name for name in (_CASE, _BUILD) if name in metafunc.fixturenames]
        if not wanted:
            return
        try:
            where = _check_of(*mark.args, **mark.kwargs)[1] if mark else None
        except TypeError:
            subjects = [_Subject("not-run", problem='write the mark as check("NAME") or check("NAME", where=...)')]
        else:
            subjects = list(self._subjects(_CASE in wanted, _BUILD in wanted, where))
        metafunc.parametrize(_SUBJECT, subjects, indirect=True, ids=[subject.title for subject in subjects])

    def _subjects(self, by_case: bool, by_build: bool, where: Applies | None) -> Iterator[_Subject]:
        if isinstance(self._checker, EpgateError):
            yield _Subject("not-run", problem=str(self._checker))
            return
        plan = self._checker.plan
        for planned in plan.builds if by_build else [None]:
            lanes = [build.installation.lane for build in ([planned] if planned else plan.builds)]
            for folder in plan.cases if by_case else [None]:
                own = (lane for lane in lanes if not folder or plan.runs(folder, lane))
                if any(not (where and folder) or applies(where, folder, lane) for lane in own):
                    yield _Subject(title_of(folder, planned), folder, planned)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        test, failure = item.stash.get(_TEST, None), None
        if test is None or test.sessions is None:
            return (yield)
        try:
            yield
        except EpgateError as error:
            _fail(str(error))
        except Exception as error:
            if test.case is None or not isinstance(error, AssertionError | IndexError):  # a fault leaves no outputs
                raise
            failure = error
        self._judge(item, test, test.sessions, failure)
        return None

    def _judge(self, item: pytest.Item, test: _Test, sessions: list[Session], failure: Exception | None) -> None:
        __tracebackhide__ = True
        planned = test.subject.planned
        if failure is None and not sessions:
            pytest.skip("epgate: the test ran nothing on the build")
        if test.case is None or planned is None:
            return
        if failure is None and test.verdicts and not test.verdicts.recorded:
            _fail("the test takes `verdicts`, and recorded none")
        failed = None if failure is None else " ".join(f"{type(failure).__name__}: {failure}".split())[:2000]
        if isinstance(failure, IndexError) and any(a.fault for a in sessions if a.case is test.case):
            failure = failed = None
        check, repeat = _check_name(item, test.subject), shell.join(_repeat(item, planned))
        verdicts = verdicts_of(test.case, sessions, test.verdicts, failed)
        test.result = assess_test(self._ready, check, test.case, planned, verdicts, repeat, asserted=bool(failed))
        rows = test.result.rows
        if failure is not None and not any(row.expected and row.detail == failed for row in rows):
            if others := [row for row in rows if row.outcome.is_failure and row.detail != failed]:
                failure.add_note(failure_text(others))
            raise failure
        conclude(rows, strict=self._ready.plan.strict)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if test := item.stash.get(_TEST, None):
            if call.when == "teardown":
                del item.stash[_TEST]
            elif test.result:
                ItemReport([test.result], is_judged=True).attach_to(report)
            elif report.failed:
                ItemReport().attach_to(report)
            if call.when == "call" and report.skipped and not hasattr(report, "wasxfail"):
                setattr(report, _IDLE_KEY, True)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._idle |= hasattr(report, _IDLE_KEY)
        self._ran |= report.when == "call" and (not report.skipped or hasattr(report, "wasxfail"))

    @property
    def nothing_ran(self) -> bool:
        """Tests of ours were skipped for having run nothing, and the session had no other test that ran."""
        return self._idle and not self._ran

    def pytest_unconfigure(self) -> None:
        self._close()

    def _close(self) -> None:
        if self._build:
            self._build.close()


def _fail(message: str) -> NoReturn:
    lines = "\n".join(map(printable, message.split("\n")))
    raise pytest.fail.Exception(f"epgate: {lines}", pytrace=False) from None


def _check_of(name: str, where: Applies | None = None) -> tuple[str, Applies | None]:
    if not isinstance(name, str) or not (where is None or callable(where)):
        raise TypeError
    return name.strip().lower(), where


def _check_name(item: pytest.Item, subject: _Subject) -> str:
    """The mark's or the function's, with the test's other parameters. Known issues read it in lower case."""
    assert isinstance(item, pytest.Function)
    mark = item.get_closest_marker("check")
    name = _check_of(*mark.args, **mark.kwargs)[0] if mark else item.originalname
    others = item.callspec.id.replace(subject.title.replace("\\", "\\\\"), "", 1).strip("-")
    return (f"{name}[{others}]" if len(item.callspec.params) > 1 else name).lower()


def _repeat(item: pytest.Item, planned: PlannedBuild) -> list[str]:
    option: Any = item.config.option
    named = [("cases", option.cases), ("known", option.known), ("level", option.level), ("lanes", [option.lanes])]
    named += [("build-python", [option.build_python])]
    given = [f"--{flag}={value}" for flag, values in named for value in values if value]
    test = f"{os.path.relpath(item.path, item.config.invocation_params.dir)}::{item.nodeid.partition('::')[2]}"
    given += ["-p", "epgate.plugin"] if "epgate.plugin" in option.plugins else []
    return ["pytest", test, f"--build={planned.record.build}", *given]
