"""The pytest plugin: options and hooks only. It has no entry point, so it acts only where a conftest names it."""

import sys
from pathlib import Path
from typing import Any

import pytest

from epgate import bundled
from epgate.engine.items import Checks
from epgate.engine.plan import Plan, Request, make_plan
from epgate.engine.recorder import PLAN_KEY, Recorder
from epgate.errors import EpgateError
from epgate.reports.run import verdict_line
from epgate.results.file import write_results
from epgate.vocabulary import DEFAULT_TIMEOUT, Exit

_RECORDER = pytest.StashKey[Recorder]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("epgate").addoption
    add("--build", action="append", default=[], metavar="SPEC", help="a build to run on (repeatable)")
    add("--cases", action="append", default=[], type=Path, metavar="PATH", help="cases in place of the corpus")
    add("--level", action="append", default=[], metavar="NAME", help="an optimization level (default: all four)")
    add("--known", action="append", default=[], type=Path, metavar="FILE", help="a file of your own known issues")
    add("--build-python", metavar="PYTHON", help="the Python to install builds for")
    add("--level-timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help="for each level of a case")
    add("--strict-known", action="store_true", help="fail when a known issue no longer fails")
    add("--lanes", type=Path, metavar="FILE", help="your configuration file (default: ./epgate.toml)")
    add("--allow-fallback", action="store_true", help="do not fail a case that the provider left to the CPU")
    add("--results", type=Path, metavar="FILE", help="write epgate's results file")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "check(name, where=None): a function of (case, build, verdicts) that defines a check"
    )
    if hasattr(config, "workerinput"):
        if PLAN_KEY in config.workerinput:
            config.pluginmanager.register(Checks(Plan.decode(config.workerinput[PLAN_KEY])))
    elif _needs_a_plan(config):
        try:
            plan = make_plan(_request(config), lambda line: print(line, file=sys.stderr))
        except EpgateError as error:
            pytest.exit(str(error), Exit.NOT_JUDGED)
        config.stash[_RECORDER] = Recorder(plan)
        config.pluginmanager.register(config.stash[_RECORDER])
        config.pluginmanager.register(Checks(plan))


def pytest_sessionfinish(session: pytest.Session) -> None:
    """pytest's own exit codes cannot tell a regression from a run that could not judge."""
    recorder = session.config.stash.get(_RECORDER, None)
    if recorder is None or session.config.option.collectonly:
        return
    if file := session.config.getoption("results"):
        try:
            write_results(file, recorder.results())
        except EpgateError as error:
            recorder.note_problem(str(error))
    session.exitstatus = int(Exit.REGRESSION if recorder.other_failures else recorder.results().exit_code())


@pytest.hookimpl(optionalhook=True)
def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if _RECORDER in config.stash and not config.option.collectonly:
        terminalreporter.write_line(f"epgate: {verdict_line(config.stash[_RECORDER].results())}")


def _needs_a_plan(config: pytest.Config) -> bool:
    """The suites are among what pytest was given, and `epgate run` has not brought a plan of its own."""
    if config.getoption("help") or any(isinstance(p, Recorder) for p in config.pluginmanager.get_plugins()):
        return False
    paths = [(config.invocation_params.dir / argument.partition("::")[0]).resolve() for argument in config.args]
    return any(path.is_relative_to(bundled.SUITES) or bundled.SUITES.is_relative_to(path) for path in paths)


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
    )
