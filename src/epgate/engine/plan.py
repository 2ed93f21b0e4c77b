"""From what the user asked for to what will run. Whatever is wrong with the request comes out here, before any case."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec

from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.builds.spec import parse_spec
from epgate.cases.case import CaseFolder
from epgate.cases.select import select_cases
from epgate.common.errors import EpgateError
from epgate.common.machine import Machine, this_machine
from epgate.common.progress import Notify
from epgate.common.vocabulary import Level
from epgate.engine.build_probe import PlannedBuild, planned_builds
from epgate.engine.request import Request
from epgate.engine.shards import take_shard
from epgate.known.file import load_issues, users_files
from epgate.known.issue import KnownIssue
from epgate.results.schema import Shard


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """Made once, and handed to every xdist worker, so that all of them run the same."""

    cases: list[CaseFolder]
    builds: list[PlannedBuild]
    checks: list[str]
    levels: list[Level]
    timeout: float
    repeated_options: list[str]
    """What a command that repeats a failure needs, to run it in the same way."""
    strict: bool
    allow_fallback: bool
    issues: list[KnownIssue]
    machine: Machine
    shard: Shard | None = None
    batch: int = 1
    """How many cases make one pytest item."""
    here: Path = msgspec.field(default_factory=Path.cwd)
    """Where the user is, from which a command that repeats a failure names its case."""

    def encode(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=str)

    @classmethod
    def decode(cls, content: bytes) -> "Plan":
        return msgspec.json.decode(content, type=cls, dec_hook=lambda _, text: Path(text))


def make_plan(request: Request, notify: Notify, cases: list[CaseFolder] | None = None) -> Plan:
    """Plans a run on this machine. `cases` replace those that the request selects.

    The quick checks come first, so that a typo costs no install.
    """
    lanes = load_lanes(request.config)
    specs = {text: parse_spec(text, lanes) for text in request.builds or [DEFAULT_LANE]}
    plan = plan_without_builds(request, [spec.lane for spec in specs.values()], cases)
    return msgspec.structs.replace(plan, builds=planned_builds(specs, request.python, notify))


def plan_without_builds(request: Request, lanes: Sequence[Lane], cases: list[CaseFolder] | None = None) -> Plan:
    """All of a plan but its builds, which belong to the machine that runs them."""
    if not (math.isfinite(request.timeout) and request.timeout > 0):
        raise EpgateError(f"the timeout must be a number of seconds above zero, not {request.timeout:g}")
    checks, levels = request.chosen_checks(), request.chosen_levels()
    cases, shard = cases or select_cases(request.paths, request.keyword, request.config), None
    corpora = sorted({case.corpus for case in cases if case.corpus})
    names = sorted({name for lane in lanes for name in (lane.name, *lane.extends)})
    issues = load_issues(corpora, users_files(request.known, request.config), names)
    if request.shard is not None:
        options = [checks, levels, request.timeout, request.allow_fallback]
        cases, shard = take_shard(request.shard, cases, issues, options)
    return Plan(
        cases=cases,
        builds=[],
        checks=checks,
        levels=levels,
        timeout=request.timeout,
        repeated_options=request.repeated_options(),
        strict=request.strict,
        allow_fallback=request.allow_fallback,
        issues=issues,
        machine=this_machine(),
        shard=shard,
    )
