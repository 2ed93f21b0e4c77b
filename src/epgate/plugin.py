"""The pytest plugin: options and hooks only. It has no entry point, so it acts only where a conftest names it."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from epgate.cases.discover import typed_path
from epgate.cases.own import own_folders
from epgate.common import bundled
from epgate.common.errors import EpgateError
from epgate.common.vocabulary import DEFAULT_TIMEOUT, Exit
from epgate.config.project import load_project
from epgate.engine.build_probe import verify_builds
from epgate.engine.fixtures import Fixtures
from epgate.engine.items import Checks
from epgate.engine.overwriting import check_outputs
from epgate.engine.plan import Plan, make_plan
from epgate.engine.recorder import PLAN_KEY, Recorder
from epgate.engine.request import Request
from epgate.reports.view import view_of
from epgate.results.file import write_results

_RECORDER = pytest.StashKey[Recorder]()
_FIXTURES = pytest.StashKey[Fixtures]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("epgate").addoption
    add("--build", action="append", default=[], metavar="SPEC", help="a build to run on (repeatable)")
    add("--cases", action="append", default=[], type=typed_path, metavar="PATH", help="cases in place of the default")
    add("--level", action="append", default=[], metavar="NAME", help="an optimization level (default: all four)")
    add("--known", action="append", default=[], type=Path, metavar="FILE", help="a file of your own known issues")
    add("--build-python", metavar="PYTHON", help="the Python to install builds for")
    add("--level-timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help="for each level of a case")
    add("--strict-known", action="store_true", help="fail when a known issue no longer fails")
    add("--lanes", type=Path, metavar="FILE", help="your configuration file (default: the nearest)")
    add("--allow-fallback", action="store_true", help="do not fail a case that the provider left to the CPU")
    add("--allow-unsupported", action="store_true", help="do not fail a case of yours that the build has no kernel for")
    add("--mode", action="append", default=[], metavar="NAME", help="a mode to run (repeatable)")
    add("--quick", action="store_true", help="leave out the modes and the generated cases")
    add("--results", type=Path, metavar="FILE", help="write epgate's results file")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "check(name, where=None): a function of (case, build, verdicts) that defines a check"
    )
    plan = _plan_ahead(config)
    if plan:
        config.pluginmanager.register(Checks(plan))
    config.stash[_FIXTURES] = Fixtures(lambda: plan or _plan(config))
    config.pluginmanager.register(config.stash[_FIXTURES])


def pytest_sessionfinish(session: pytest.Session) -> None:
    """pytest's exit codes cannot tell a regression from a run that could not judge, but a user's suite keeps them."""
    config = session.config
    if config.option.collectonly or hasattr(config, "workerinput"):
        return
    is_written = True
    if recorder := config.stash.get(_RECORDER, None):
        try:
            verify_builds(recorder.plan.builds, recorder.results())
        except EpgateError as error:
            pytest.exit(str(error), Exit.NOT_JUDGED)
        if file := config.getoption("results"):
            try:
                write_results(file, recorder.results())
            except EpgateError as error:
                recorder.gathered.note_problem(str(error))
                is_written = False
        if _has_our_suites(config):
            session.exitstatus = int(Exit.REGRESSION if recorder.other_failures else recorder.results().exit_code())
    if session.exitstatus == pytest.ExitCode.OK and (config.stash[_FIXTURES].nothing_ran or not is_written):
        session.exitstatus = int(Exit.NOT_JUDGED)


@pytest.hookimpl(optionalhook=True)
def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if _RECORDER in config.stash and not config.option.collectonly:
        terminalreporter.write_line(f"epgate: {view_of(config.stash[_RECORDER].results()).verdict}")
    elif config.stash[_FIXTURES].nothing_ran:
        terminalreporter.write_line("epgate: could not judge, since no test really ran")


def _plan_ahead(config: pytest.Config) -> Plan | None:
    """The plan of a run whose rows are gathered. `epgate run` brings its own, and xdist's workers are sent it."""
    if hasattr(config, "workerinput"):
        return Plan.decode(config.workerinput[PLAN_KEY]) if PLAN_KEY in config.workerinput else None
    if config.getoption("help") or any(isinstance(p, Recorder) for p in config.pluginmanager.get_plugins()):
        return None
    if not (_has_our_suites(config) or config.option.results):
        return None
    try:
        check_outputs({"--results": config.option.results}, _request(config))
        plan = _plan(config)
    except EpgateError as error:
        pytest.exit(str(error), Exit.NOT_JUDGED)
    config.stash[_RECORDER] = Recorder(plan)
    config.pluginmanager.register(config.stash[_RECORDER])
    return plan


def _plan(config: pytest.Config) -> Plan:
    """A user's suite is about their own cases, if they have any."""
    request = _request(config)
    if not request.paths and not _has_our_suites(config):
        request = replace(request, paths=own_folders(load_project(request.config)))
    return make_plan(request, lambda line: print(line, file=sys.stderr))


def _has_our_suites(config: pytest.Config) -> bool:
    """A folder above them counts only in our own checkout: a user's project may well hold its virtual environment."""
    paths = [(config.invocation_params.dir / argument.partition("::")[0]).resolve() for argument in config.args]
    in_our_checkout = config.rootpath.resolve() == bundled.SUITES.parent
    return any(
        p.is_relative_to(bundled.SUITES) or (in_our_checkout and bundled.SUITES.is_relative_to(p)) for p in paths
    )


def _request(config: pytest.Config) -> Request:
    option = config.option
    return Request(
        paths=option.cases,
        builds=option.build,
        levels=option.level,
        timeout=option.level_timeout,
        python=option.build_python,
        known=option.known,
        strict=option.strict_known,
        config=option.lanes,
        allow_fallback=option.allow_fallback,
        allow_unsupported=option.allow_unsupported,
        modes=option.mode,
        quick=option.quick,
        records=bool(option.results),
    )
