"""From what the user asked for to what a hunt needs. Whatever is wrong with it comes out here."""

from dataclasses import replace

import msgspec

from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE
from epgate.builds.resolve import Installation
from epgate.cases.generated import list_generated, write_generated
from epgate.cases.index import read_index
from epgate.cases.select import name_filter
from epgate.common import bundled
from epgate.common.errors import EpgateError
from epgate.common.machine import this_machine
from epgate.common.progress import Notify
from epgate.engine.build_probe import one_build, refuse_range
from epgate.engine.plan import make_plan
from epgate.engine.request import Request
from epgate.engine.subjects import Subjects
from epgate.hunting.oracles import HuntTarget
from epgate.known.issue import Platform
from epgate.recipes.space.origins import every_origin
from epgate.results.hunt import Hunt
from epgate.runner import Runner
from epgate.runtime.optimizers import RULES, logs_names
from epgate.triage.causes.known_causes import KnownCase, known_cases


def chosen_origins(request: Request, notify: Notify) -> list[str]:
    """The recipes that `-k`, `--op` and `--optimizer` aim at. Empty if none of them was given."""
    list_generated(notify=notify)  # once, and not in each hunting process
    subjects = Subjects.of(request)
    if not (subjects or request.keyword.strip()):
        return []
    names = list(filter(name_filter(request.keyword), every_origin()))
    if not names:
        raise EpgateError(f"-k {request.keyword!r} matches no recipe that a hunt begins with")
    if not subjects:
        return names
    exercised = {name: each for name in names if (each := read_index(bundled.CORPUS).of(name))}
    subjects.refuse_any_without_a_case(list(exercised.values()))
    return [name for name, each in exercised.items() if subjects.are_in(each)]


def plan_hunt(
    request: Request, against: str | None, seed: int, notify: Notify, *, require_identical: bool = False
) -> tuple[Hunt, HuntTarget, list[KnownCase]]:
    """Installs the builds and lists the known cases. Against a base there are none: any finding is a regression."""
    for spec in filter(None, (*request.builds, against)):
        refuse_range(spec, request.config, "a hunt is on one build")
    if against is None:
        plan = make_plan(replace(request, keyword="", ops=(), optimizers=(), quick=False), notify)
        build, base = plan.builds[0], None
        known = known_cases(plan.issues, plan.cases, Platform.of(build.record, plan.machine.cpu_features))
        write_generated(list({each.folder for each in known}), notify)
    else:
        build, base = (one_build(spec, request, notify) for spec in (*(request.builds or [DEFAULT_LANE]), against))
        known = []
    witness = base.installation if base else _cpu_beside(build.installation, request, notify)
    lane, optimizers = build.installation.lane, []
    if lane.capabilities.levels and not lane.capabilities.fallback and logs_names(lane.version):
        with Runner(build.installation, request.timeout) as runner:
            optimizers = [name for name in runner.optimizers if name not in RULES]
    other = base.record if base else None
    hunt = Hunt(build=build.record, against=other, machine=this_machine(), seed=seed, optimizers=optimizers)
    return hunt, HuntTarget(build.installation, witness, base is not None, request.timeout, require_identical), known


def _cpu_beside(build: Installation, request: Request, notify: Notify) -> Installation | None:
    """The CPU of the same installation, which shares its optimizer's bugs, or the pinned one for another runtime."""
    if not build.lane.capabilities.levels:
        return one_build(DEFAULT_LANE, request, notify).installation
    if not build.lane.capabilities.fallback:
        return None
    cpu = load_lanes(request.config)[DEFAULT_LANE].on(build.lane.version)
    lane = msgspec.structs.replace(cpu, environment=build.lane.environment, launcher=build.lane.launcher)
    return msgspec.structs.replace(build, lane=lane, label=f"the CPU of {build.label}")
