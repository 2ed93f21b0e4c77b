"""Plans a request and runs it, on this machine and on those of `--tx`."""

from collections.abc import Sequence

from msgspec.structs import replace

from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE
from epgate.builds.spec import parse_spec
from epgate.cases.case import CaseFolder
from epgate.cases.generated import write_generated
from epgate.common.progress import Advance, Notify, Progress
from epgate.common.vocabulary import Level
from epgate.engine.build_probe import PlannedBuild, planned_builds, with_optimizers
from epgate.engine.plan import Plan, make_plan, plan_without_builds
from epgate.engine.remote.client import RemoteHost, lane_of, parse_tx, prepare_hosts, share_out
from epgate.engine.remote.xdist import RemoteWorkers
from epgate.engine.request import Request
from epgate.engine.run import run_plan
from epgate.engine.subjects import Subjects, indexed, surveyed
from epgate.results.schema import Results, in_order
from epgate.results.union import union


class Gate:
    def __init__(self, notify: Notify, progress: Progress, processes: int | None, tx: Sequence[str] = ()) -> None:
        """`processes` is xdist's `-n`. None chooses by the cores and the amount of work."""
        self.notify, self.progress, self.tx = notify, progress, tx
        self._processes = processes
        self._host_groups: list[list[RemoteHost]] = []
        """The hosts of one group share the work on their builds, and any other build runs here."""

    def plan(self, request: Request, cases: list[CaseFolder] | None = None) -> Plan:
        """Installs each build on the machines that are to run it."""
        plan, subjects = self._plan(request, cases), Subjects.of(request)
        unlisted = [case for case in plan.cases if indexed(case) is None] if subjects else []
        if not unlisted:
            return plan
        records = self.survey(replace(plan, cases=unlisted, builds=plan.builds[:1], shard=None)).corpus.cases
        found = {case.name: indexed(case) or surveyed(case, records.get(case.name)) for case in plan.cases}
        if not plan.shard:
            subjects.refuse_any_without_a_case(list(filter(None, found.values())))
        return replace(plan, cases=[c for c in plan.cases if (each := found[c.name]) is None or subjects.are_in(each)])

    def survey(self, plan: Plan) -> Results:
        """Runs the check `outputs`, and records with each case the kernels and the optimizers that had a part in it."""
        return self.run(
            replace(
                plan,
                checks=["outputs"],
                named_checks=[],
                named_modes=[],
                levels=list(Level),
                surveys=True,
                records=False,
            )
        )

    def asking_for_optimizers(self, plan: Plan) -> Plan:
        """The plan, with the optimizers of the builds on this machine in their records."""
        return replace(plan, builds=[b if self.is_away(b) else with_optimizers(b) for b in plan.builds])

    def is_away(self, build: PlannedBuild) -> bool:
        return any(build in hosts[0].builds for hosts in self._host_groups)

    def _plan(self, request: Request, cases: list[CaseFolder] | None) -> Plan:
        if not self.tx:
            return make_plan(request, self.notify, cases, self.progress)
        lanes, texts = load_lanes(request.config), request.builds or [DEFAULT_LANE]
        shares = share_out(texts, [parse_tx(text, lanes) for text in self.tx], lanes)
        specs = {text: parse_spec(text, lanes) for text in shares.pop((), [])}
        plan = plan_without_builds(request, [lane_of(text, lanes) for text in texts], cases, self.notify)
        write_generated(plan.cases, self.notify, self.progress)
        self._host_groups = [
            prepare_hosts(txs, own, plan.cases, lanes, request.python, self.notify) for txs, own in shares.items()
        ]
        builds = planned_builds(specs, request.python, self.notify, with_package=request.records)
        builds += [build for hosts in self._host_groups for build in hosts[0].builds]
        return replace(plan, builds=sorted(builds, key=lambda build: texts.index(build.specs[0])))

    def run(self, plan: Plan) -> Results:
        with self.progress("Running") as advance:
            return self._run_on_all(plan, advance) if self._host_groups else run_plan(plan, self._processes, advance)

    def _run_on_all(self, plan: Plan, advance: Advance) -> Results:
        away = {build.record.build for hosts in self._host_groups for build in hosts[0].builds}
        parts = []
        if builds := [build for build in plan.builds if build.record.build not in away]:
            parts.append(run_plan(replace(plan, builds=builds), self._processes, advance))
        for hosts in self._host_groups:
            is_wanted = any(build in plan.builds for build in hosts[0].builds)
            if is_wanted and not any(part.interrupted for part in parts):
                own = replace(plan, builds=hosts[0].builds, machine=hosts[0].machine)
                parts.append(run_plan(own, 0, advance, RemoteWorkers(own, hosts)))
                parts[-1].machines = [host.machine for host in hosts]
        results = union(parts)
        results.builds = [build.record for build in plan.builds]
        results.results = in_order(results.results, results.builds)
        results.shard = plan.shard and replace(plan.shard, rows=len(results.results))
        return results
