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


class Dispatch:
    def __init__(self, plan: Plan, posts: Sequence[RemoteHost]) -> None:
        self._plan, self._posts = plan, posts

    def arguments(self) -> list[str]:
        specs = (f"--tx={post.workers}*{post.tx}//epgate_post={number}" for number, post in enumerate(self._posts))
        return ["-pxdist.plugin", "--dist=load", *specs]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        channel = gateway.remote_exec(_PREPARE)
        channel.send(self._plan.checks)
        channel.waitclose()

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_configure_node(self, node: Any) -> None:
        post, cases = self._posts[int(node.gateway.spec.epgate_post)], []
        for number, case in enumerate(self._plan.cases):
            copy = Path(post.cases, place_for(number, case))
            metadata_file = case.metadata_file and copy / case.metadata_file.name
            cases.append(replace(case, path=copy, metadata_file=metadata_file, origin=case.path))
        own = msgspec.structs.replace(self._plan, cases=cases, builds=post.builds, machine=post.machine, host_groups=[])
        node.workerinput[PLAN_KEY] = own.encode()
