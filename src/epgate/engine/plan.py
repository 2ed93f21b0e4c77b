"""From what the user asked for to what will run. Whatever is wrong with the request comes out here, before any case."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE, DefaultCases, Lane
from epgate.builds.spec import parse_spec
from epgate.cases.case import Case, CaseFolder
from epgate.cases.generated import write_generated
from epgate.cases.read import read_case
from epgate.cases.select import Generated, Selection, select
from epgate.common import bundled
from epgate.common.errors import EpgateError
from epgate.common.machine import Machine, this_machine
from epgate.common.progress import Notify, Progress
from epgate.common.vocabulary import Level
from epgate.config.project import load_project
from epgate.engine.build_probe import PlannedBuild, planned_builds
from epgate.engine.default_cases import runs_on
from epgate.engine.request import Request
from epgate.engine.shards import take_shard
from epgate.engine.subjects import Subjects, indexed
from epgate.judging.contracts import check_lanes, check_ops
from epgate.known.file import load_issues, users_files
from epgate.known.issue import KnownIssue
from epgate.results.schema import Shard
from epgate.runner import Runner
from epgate.runtime.modes import ModeChoice


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """Made once, and handed to every xdist worker, so that all of them run the same."""

    cases: list[CaseFolder]
    asked_for: frozenset[str]
    """The generated cases that run on other lanes than `cpu` too."""
    builds: list[PlannedBuild]
    checks: list[str]
    levels: list[Level]
    modes: ModeChoice
    named_checks: list[str]
    named_modes: list[str]
    quick: bool
    config: str
    from_corpus: list[str]
    """The paths of the request that are names in the bundled corpus."""
    runtimes: dict[str, str]
    """The runtime of each lane that exists, whether or not it is run."""
    timeout: float
    repeated_options: list[str]
    """What a command that repeats a failure needs, to run it in the same way."""
    strict: bool
    allow_fallback: bool
    allow_unsupported: bool
    issues: list[KnownIssue]
    has_other_known_issues: bool
    """They are not those that a run reads by default."""
    machine: Machine
    shard: Shard | None = None
    surveys: bool = False
    """Each case's record gets the kernels that ran it and the optimizers that changed it."""
    records: bool = False
    """The results are to be compared, so each pass gets its fingerprint."""
    batch: int = 1
    """How many cases make one pytest item."""
    here: Path = msgspec.field(default_factory=Path.cwd)
    """Where the user is, from which a command that repeats a failure names its case."""
    bundled_corpus: Path = bundled.CORPUS
    """On the user's machine."""
    is_by_default: bool = False
    """The request selects no cases, so a lane may choose."""
    has_default_levels: bool = False

    def runs(self, case: CaseFolder, lane: Lane) -> bool:
        return runs_on(lane, case, is_asked_for=case.name in self.asked_for, is_by_default=self.is_by_default)

    def default_of(self, lane: Lane) -> DefaultCases | None:
        return lane.default_cases if self.is_by_default else None

    def leaves_out(self, lane: Lane) -> bool:
        """Whether a corpus is run on a lane that has its modes and generated cases only on request, without one."""
        is_asked_for = self.asked_for or self.modes.is_asked_for or self.default_of(lane)
        return lane.name != DEFAULT_LANE and not is_asked_for and any(case.corpus for case in self.cases)

    def read(self, folder: CaseFolder) -> Case:
        """Reads a case, and refuses it if a contract names a lane or an op that does not exist."""
        case = read_case(folder)
        if folder.metadata_file:
            check_lanes(case.metadata, folder.metadata_file, self.runtimes)
            check_ops(case, self.runtimes, [op for build in self.builds for op in build.new_ops])
        return case

    def runner_for(self, build: PlannedBuild) -> Runner:
        own = self.default_of(build.installation.lane) if self.has_default_levels else None
        return Runner(build.installation, self.timeout, (own and own.levels) or self.levels, self.modes)

    def encode(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=str)

    @classmethod
    def decode(cls, content: bytes) -> "Plan":
        return msgspec.json.decode(content, type=cls, dec_hook=lambda _, text: Path(text))


def make_plan(
    request: Request, notify: Notify, cases: list[CaseFolder] | None = None, progress: Progress | None = None
) -> Plan:
    """Plans a run on this machine. `cases` replace those that the request selects.

    The quick checks come first, so that a typo costs no install.
    """
    lanes = load_lanes(request.config)
    specs = {text: parse_spec(text, lanes) for text in request.builds or [DEFAULT_LANE]}
    plan = plan_without_builds(request, [spec.lane for spec in specs.values()], cases, notify)
    builds = planned_builds(specs, request.python, notify, with_package=request.records)
    write_generated(plan.cases, notify, progress)
    return msgspec.structs.replace(plan, builds=builds)


def plan_without_builds(
    request: Request, lanes: Sequence[Lane], cases: list[CaseFolder] | None = None, notify: Notify | None = None
) -> Plan:
    """All of a plan but its builds, which belong to the machine that runs them. It writes no generated case."""
    if not (math.isfinite(request.timeout) and request.timeout > 0):
        raise EpgateError(f"the timeout must be a number of seconds above zero, not {request.timeout:g}")
    checks, levels = request.chosen_checks(), request.chosen_levels()
    selection = Selection(cases, frozenset(case.name for case in cases)) if cases else selected(request, lanes, notify)
    is_by_default, cases, shard = not cases and request.selects_nothing(), selection.cases, None
    if is_by_default and any(lane.default_cases for lane in lanes):
        cases = [c for c in cases if any(runs_on(lane, c, is_asked_for=False, is_by_default=True) for lane in lanes)]
    if subjects := Subjects.of(request):
        cases = list(filter(subjects.may_be_in, cases))
        if None not in (found := list(map(indexed, cases))):
            subjects.refuse_any_without_a_case(list(filter(None, found)))
    corpora = sorted({case.corpus for case in cases if case.corpus})
    names = sorted({name for lane in lanes for name in (lane.name, *lane.extends)})
    issues = [] if request.ignore_known else load_issues(corpora, users_files(request.known, request.config), names)
    modes, from_corpus = _mode_choice(request, cases), _taken_from_the_corpus(request.paths, cases)
    if request.shard is not None:
        options = [checks, levels, request.timeout, request.allow_fallback, request.allow_unsupported, modes.names]
        cases, shard = take_shard(request.shard, cases, issues, options)
    return Plan(
        cases=cases,
        asked_for=selection.asked_for,
        builds=[],
        checks=checks,
        levels=levels,
        modes=modes,
        named_checks=request.named_checks(),
        named_modes=request.chosen_modes() if request.modes else [],
        quick=request.quick,
        config=str(load_project(request.config).file or ""),
        from_corpus=from_corpus,
        runtimes={name: lane.runtime for name, lane in load_lanes(request.config).items()},
        timeout=request.timeout,
        repeated_options=request.repeated_options(),
        strict=request.strict,
        allow_fallback=request.allow_fallback,
        allow_unsupported=request.allow_unsupported,
        issues=issues,
        has_other_known_issues=bool(request.known or request.ignore_known),
        machine=this_machine(),
        shard=shard,
        records=request.records,
        is_by_default=is_by_default,
        has_default_levels=not request.levels,
    )


def selected(request: Request, lanes: Sequence[Lane], notify: Notify | None = None) -> Selection:
    """The cases of a request. Generated ones come unasked only to the lane `cpu`, and to one whose default has them."""
    defaults = [lane.default_cases for lane in lanes if lane.default_cases and request.selects_nothing()]
    takes_them = any(lane.name == DEFAULT_LANE for lane in lanes) or any(each.generated for each in defaults)
    unasked = Generated.ALL if takes_them else Generated.ASKED_FOR
    return select(request.paths, request.keyword, request.config, notify, Generated.NONE if request.quick else unasked)


def _mode_choice(request: Request, cases: Sequence[CaseFolder]) -> ModeChoice:
    of_corpora = [case for case in cases if case.corpus]
    families = {case.path.parent for case in of_corpora if not case.generated}
    asked = {Path(path).as_posix() for path in request.paths} | {os.path.realpath(path) for path in request.paths}
    return ModeChoice(
        names=tuple(request.chosen_modes()),
        is_asked_for=request.asks_for_modes(),
        named_cases=frozenset(case.name for case in of_corpora if case.name in asked or str(case.path) in asked),
        family_sizes={family.name: len(list(family.iterdir())) for family in families},
    )


def _taken_from_the_corpus(paths: Sequence[Path], cases: Sequence[CaseFolder]) -> list[str]:
    names = [f"{case.name}/" for case in cases if case.corpus == bundled.CORPUS] if paths else []
    absent = (Path(path).as_posix() for path in paths if not os.path.lexists(path))
    return [path for path in absent if any(name.startswith(f"{path}/") for name in names)]
