"""From what the user asked for to what a hunt needs. Whatever is wrong with it comes out here."""

from dataclasses import replace

import msgspec

from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE
from epgate.builds.resolve import Installation
from epgate.common.machine import this_machine
from epgate.common.progress import Notify
from epgate.engine.build_probe import one_build, refuse_range
from epgate.engine.plan import make_plan
from epgate.engine.request import Request
from epgate.hunting.oracles import HuntTarget
from epgate.known.issue import Platform
from epgate.results.hunt import Hunt
from epgate.runner import Runner
from epgate.runtime.optimizers import RULES, logs_names
from epgate.triage.causes.known_causes import KnownCase, known_cases


def plan_hunt(
    request: Request, against: str | None, seed: int, notify: Notify
) -> tuple[Hunt, HuntTarget, list[KnownCase]]:
    """Installs the builds and lists the known cases. Against a base there are none: any finding is a regression."""
    for spec in filter(None, (*request.builds, against)):
        refuse_range(spec, request.config, "a hunt is on one build")
    if against is None:
        plan = make_plan(replace(request, keyword="", quick=True), notify)
        build, base = plan.builds[0], None
        known = known_cases(plan.issues, plan.cases, Platform.of(build.record, plan.machine.cpu_features))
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
    return hunt, HuntTarget(build.installation, witness, base is not None, request.timeout), known


def _cpu_beside(build: Installation, request: Request, notify: Notify) -> Installation | None:
    """The CPU of the same installation, which shares its optimizer's bugs, or the pinned one for another runtime."""
    if not build.lane.capabilities.levels:
        return one_build(DEFAULT_LANE, request, notify).installation
    if not build.lane.capabilities.fallback:
        return None
    cpu = load_lanes(request.config)[DEFAULT_LANE].on(build.lane.version)
    lane = msgspec.structs.replace(cpu, environment=build.lane.environment, launcher=build.lane.launcher)
    return msgspec.structs.replace(build, lane=lane, label=f"the CPU of {build.label}")
