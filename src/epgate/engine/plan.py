"""From what the user asked for to what will run. Whatever is wrong with the request comes out here, before any case."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.builds.spec import parse_spec
from epgate.cases.case import CaseFolder
from epgate.cases.select import select_cases
from epgate.common import bundled
from epgate.common.errors import EpgateError
from epgate.common.machine import Machine, this_machine
from epgate.common.progress import Notify
from epgate.common.suggest import chosen
from epgate.common.vocabulary import DEFAULT_TIMEOUT, SPEED, Level
from epgate.engine.build_probe import PlannedBuild as PlannedBuild
from epgate.engine.build_probe import planned_builds
from epgate.engine.remote.client import RemoteHost, lane_of, open_posts, parse_tx, share_out
from epgate.engine.shards import take_shard
from epgate.known.file import load_issues, users_files
from epgate.known.issue import KnownIssue
from epgate.results.schema import Shard


@dataclass(frozen=True)
class Request:
    """The options of a run. What is left empty means all of it, or the default."""

    paths: Sequence[Path] = ()
    builds: Sequence[str] = ()
    checks: Sequence[str] = ()
    levels: Sequence[str] = ()
    keyword: str = ""
    timeout: float = DEFAULT_TIMEOUT
    python: str | None = None
    known: Sequence[Path] = ()
    strict: bool = False
    config: Path | None = None
    allow_fallback: bool = False
    shard: str | None = None
    """`I/N`."""
    tx: Sequence[str] = ()


class Plan(msgspec.Struct, frozen=True):
    """Made once, and handed to every xdist worker, so that all of them run the same."""

    cases: list[CaseFolder]
    builds: list[PlannedBuild]
    checks: list[str]
    levels: list[Level]
    timeout: float
    repeated_options: list[str]
    """What a command that repeats a failure needs, to get the same build."""
    strict: bool
    allow_fallback: bool
    issues: list[KnownIssue]
    machine: Machine
    shard: Shard | None = None
    host_groups: list[list[RemoteHost]] = []
    """Other machines. Those of one crew share the work on their builds, and any other build runs here."""
    batch: int = 1
    """How many cases make one pytest item."""
    here: Path = msgspec.field(default_factory=Path.cwd)
    """Where the user is, from which a command that repeats a failure names its case."""

    def encode(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=str)

    @classmethod
    def decode(cls, content: bytes) -> "Plan":
        return msgspec.json.decode(content, type=cls, dec_hook=lambda _, text: Path(text))


def suite_files() -> dict[str, Path]:
    """Each check, and the file that defines it."""
    return {file.stem.removeprefix("test_"): file for file in sorted(bundled.SUITES.glob("test_*.py"))}


def make_plan(request: Request, notify: Notify, cases: list[CaseFolder] | None = None) -> Plan:
    """The quick checks come first, so that a typo costs no install. `cases` replace those that the request selects."""
    lanes = load_lanes(request.config)
    texts = request.builds or [DEFAULT_LANE]
    shares = share_out(texts, [parse_tx(text, lanes) for text in request.tx], lanes)
    specs = {text: parse_spec(text, lanes) for text in shares.pop((), [])}
    plan = _outline(request, [lane_of(text, lanes) for text in texts], cases)
    host_groups = [open_posts(txs, own, plan.cases, lanes, request.python, notify) for txs, own in shares.items()]
    builds = [
        *planned_builds(specs, request.python, notify),
        *(build for crew in host_groups for build in crew[0].builds),
    ]
    builds.sort(key=lambda build: texts.index(build.specs[0]))
    return msgspec.structs.replace(plan, builds=builds, host_groups=host_groups)


def _outline(request: Request, lanes: Sequence[Lane], cases: list[CaseFolder] | None = None) -> Plan:
    """A plan but for its builds, which belong to the machine that runs them."""
    if not (math.isfinite(request.timeout) and request.timeout > 0):
        raise EpgateError(f"the timeout must be a number of seconds above zero, not {request.timeout:g}")
    checks, levels = chosen_checks(request), chosen_levels(request)
    cases, shard = cases or select_cases(request.paths, request.keyword, request.config), None
    corpora = sorted({case.corpus for case in cases if case.corpus})
    names = sorted({name for lane in lanes for name in (lane.name, *lane.extends)})
    issues = load_issues(corpora, users_files(request.known, request.config), names)
    if request.shard is not None:
        cases, shard = take_shard(
            request.shard, cases, issues, [checks, levels, request.timeout, request.allow_fallback]
        )
    repeated = [
        *(["--python", request.python] if request.python else []),
        *(["--config", str(request.config)] if request.config else []),
    ]
    return Plan(
        cases,
        [],
        checks,
        levels,
        request.timeout,
        repeated,
        request.strict,
        request.allow_fallback,
        issues,
        this_machine(),
        shard,
    )


def chosen_checks(request: Request) -> list[str]:
    """The suites to run: by default, all of them."""
    if SPEED in named_checks(request):
        raise EpgateError(f"the check {SPEED} needs two builds: epgate compare BASE CANDIDATE --check {SPEED}")
    return chosen("check", request.checks, list(suite_files()))


def named_checks(request: Request) -> list[str]:
    """Those that were asked for by name, `speed` among them."""
    return chosen("check", request.checks, [*suite_files(), SPEED]) if request.checks else []


def chosen_levels(request: Request) -> list[Level]:
    return [Level(name) for name in chosen("level", request.levels, list(Level))]
