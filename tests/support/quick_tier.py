"""`pytest --quick-tier`: the tests that start no process and open no connection.

No list says which they are. A test is skipped at the moment when it tries either, or if it is marked `slow`.
"""

import multiprocessing.process
import socket
import subprocess

import pytest

_REASON = "not in the quick tier"
_WAYS_OUT = (
    (subprocess.Popen, "__init__"),
    (multiprocessing.process.BaseProcess, "start"),
    (socket.socket, "connect"),
    (socket, "getaddrinfo"),
)


def pytest_addoption(parser):
    parser.addoption("--quick-tier", action="store_true", help="Skip the tests that need a process or the network.")


def pytest_configure(config):
    if config.getoption("--quick-tier"):
        config.pluginmanager.register(_QuickTier())


class _QuickTier:
    def __init__(self):
        self.has_tried = False
        self.errors = []  # which a fixture that was stopped raises again in later tests

    def _stop(self, *_, **__):
        self.has_tried = True
        pytest.skip(_REASON)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self):
        self.has_tried = False
        with pytest.MonkeyPatch.context() as patch:
            for owner, name in _WAYS_OUT:
                patch.setattr(owner, name, self._stop)
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        if item.get_closest_marker("slow"):
            self._stop()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call):
        """Reports a test that was stopped as skipped, even if the code under test made another error of it."""
        report = yield
        if call.excinfo and (self.has_tried or call.excinfo.value in self.errors):
            self.errors.append(call.excinfo.value)
            report.outcome, report.longrepr = "skipped", (__file__, 1, _REASON)
        return report
