"""The plugin that gives each worker on another machine the plan as it reads there."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pytest

from epgate.engine.plan import Plan
from epgate.engine.recorder import PLAN_KEY
from epgate.engine.remote.client import RemoteHost
from epgate.engine.remote.upload import place_for

_PREPARE = "from epgate.engine.remote import server; server.point_pytest_at_the_suites(channel.receive())"


class RemoteWorkers:
    def __init__(self, plan: Plan, hosts: Sequence[RemoteHost]) -> None:
        self._plan, self._hosts = plan, hosts

    def arguments(self) -> list[str]:
        specs = (f"--tx={host.workers}*{host.tx}//epgate_host={number}" for number, host in enumerate(self._hosts))
        return ["-pxdist.plugin", "--dist=load", *specs]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        channel = gateway.remote_exec(_PREPARE)
        channel.send(self._plan.checks)
        channel.waitclose()

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_configure_node(self, node: Any) -> None:
        host, cases = self._hosts[int(node.gateway.spec.epgate_host)], []
        for number, case in enumerate(self._plan.cases):
            copy = Path(host.cases, place_for(number, case))
            metadata_file = case.metadata_file and copy / case.metadata_file.name
            cases.append(replace(case, path=copy, metadata_file=metadata_file, origin=case.path))
        own = msgspec.structs.replace(self._plan, cases=cases, builds=host.builds, machine=host.machine)
        node.workerinput[PLAN_KEY] = own.encode()
