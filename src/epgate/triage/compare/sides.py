"""Gets the two sides of a comparison, each by running a build or by reading a stored results file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from epgate.cases import digest
from epgate.cases.index import Exercised
from epgate.cases.select import Generated, name_filter, select
from epgate.common.errors import EpgateError, FileError
from epgate.common.files import read_head
from epgate.common.vocabulary import MODES, SPEED, Level
from epgate.engine.build_probe import PlannedBuild, refuse_range
from epgate.engine.gate import Gate
from epgate.engine.plan import Plan
from epgate.engine.request import Request
from epgate.engine.subjects import Subjects, expected_of
from epgate.known.sorting import case_of
from epgate.results.file import read_results
from epgate.results.schema import BuildRecord, Corpus, Results, Row
from epgate.results.union import union
from epgate.triage.compare.steady import steady_base
from epgate.triage.speed.cases import cases_to_time, is_of_the_set


@dataclass(frozen=True)
class Side:
    """One build's part of a run."""

    build: BuildRecord
    rows: list[Row]
    results: Results
    plan: Plan | None = None
    planned: PlannedBuild | None = None
    """With `plan`, what runs a case again. Stored results have neither, nor has a build on another machine."""

    @cached_property
    def ran_less(self) -> bool:
        """Whether it is from `--quick` or an earlier epgate, and so lacks rows that a run has today."""
        return self.results.quick or any(
            case.digest and case.digest_version < digest.VERSION for case in self.results.corpus.cases.values()
        )

    @property
    def cpu_features(self) -> tuple[str, ...]:
        return self.build.cpu_features or self.results.machine.cpu_features


def gather_sides(base: str, candidate: str, request: Request, gate: Gate) -> tuple[Side, Side]:
    """Reads the stored sides first, so that a bad file costs no run, and then runs the builds together."""
    texts, request = [base.strip(), candidate.strip()], replace(request, records=True)
    is_timed = SPEED in request.named_checks()
    if is_timed and (stored := next(filter(_is_results_file, texts), None)):
        cause = f"is a results file, but the check {SPEED} times both builds in turns on this machine; name a build"
        raise FileError(Path(stored), cause)
    specs = [text for text in texts if not _is_results_file(text)]
    sides = {text: _stored(Path(text), request, against_a_build=bool(specs)) for text in texts if text not in specs}
    if request.shard is not None and (is_timed or not specs):
        raise EpgateError(
            f"--shard splits a run, and {f'the check {SPEED} is not split' if specs else 'both sides are files'}"
        )
    if gate.tx and is_timed:
        raise EpgateError(f"the check {SPEED} times both builds on this machine; run the command on the other one")
    for spec in specs:
        rule = "each side of compare is one build or one results file"
        refuse_range(spec, request.config, rule)
    if is_timed:
        return _timed(replace(request, builds=specs), gate)
    plan = None
    if specs:
        plan = gate.asking_for_optimizers(gate.plan(replace(request, builds=specs)))
        results = gate.run(plan)
        if texts[0] in specs:
            _steady(results, plan, texts, sides.get(texts[1]), gate)
        if plan.shard:
            sides = {text: _share_of(side, plan, request) for text, side in sides.items()}
        for planned in plan.builds:
            rows = [row for row in results.results if row.build == planned.record.build]
            sides |= dict.fromkeys(
                planned.specs, Side(planned.record, rows, results, plan, None if gate.is_away(planned) else planned)
            )
    if subjects := Subjects.of(request):
        sides |= _about(subjects, {text: side for text, side in sides.items() if text not in specs}, plan)
    return sides[texts[0]], sides[texts[1]]


def _about(subjects: Subjects, stored: dict[str, Side], plan: Plan | None) -> dict[str, Side]:
    """The stored sides, with the cases that have a subject on either side: one that broke may no longer show it."""
    found = [
        (row.case, _run_by(row) if row.fingerprint and not case.corpus else expected_of(row.case, case))
        for side in stored.values()
        for row in side.rows
        for case in [case_of(row, side.results)]
    ]
    if plan is None:
        subjects.refuse_any_without_a_case([exercised for _, exercised in found])
    names = {name for name, each in found if subjects.are_in(each)} | {
        case.name for case in (plan.cases if plan else ())
    }
    kept = {text: [row for row in side.rows if row.case in names] for text, side in stored.items()}
    return {
        text: Side(side.build, kept[text], msgspec.structs.replace(side.results, results=kept[text]))
        for text, side in stored.items()
    }


def _run_by(row: Row) -> Exercised:
    assert row.fingerprint
    return Exercised(frozenset(row.fingerprint.ops), frozenset(row.fingerprint.optimizers))


def _steady(results: Results, plan: Plan, texts: Sequence[str], stored: Side | None, gate: Gate) -> None:
    """Steadies the base, which is the first of `texts`. The candidate is `stored`, or else in the results."""
    base, candidate = (next((b.record.build for b in plan.builds if text in b.specs), "") for text in texts)
    rows = stored.rows if stored else [row for row in results.results if row.build == candidate]
    steady_base(results, base, {row.key: row for row in rows}, plan, gate)


def _timed(request: Request, gate: Gate) -> tuple[Side, Side]:
    """Runs the other checks that were named, and then times both builds."""
    others = [check for check in request.named_checks() if check != SPEED]
    levels = request.levels or [Level.ALL]
    timed = gate.plan(
        replace(request, checks=["outputs"], modes=(), levels=levels), cases_to_time(request, gate.notify)
    )
    base, candidate = (next(build for build in timed.builds if spec in build.specs) for spec in request.builds)
    plan, earlier = timed, None
    if others:
        unasked, matches = Generated.NONE if request.quick else Generated.ALL, name_filter(request.keyword)
        by_default = [] if request.paths else select((), "", request.config, gate.notify, unasked).cases
        plan = gate.plan(replace(request, checks=others), [c for c in by_default if matches(c.name)] or timed.cases)
        earlier = gate.run(plan)
        _steady(earlier, plan, request.builds, None, gate)
    has_own = not all(case.corpus or is_of_the_set(case) for case in timed.cases)  # no index says what those run
    from epgate.triage.speed.check import SpeedCheck  # it imports the reference, which takes a second

    speed = SpeedCheck(msgspec.structs.replace(timed, named_checks=[SPEED], records=has_own), base, candidate)
    if earlier is None or not earlier.interrupted:
        speed.run(gate.progress)
    results = union([earlier, speed.results()]) if earlier else speed.results()
    before, after = (
        [*(row for row in (earlier.results if earlier else ()) if row.build == side.record.build), *rows]
        for side, rows in zip((base, candidate), speed.rows, strict=True)
    )
    # The two sides of one build have one name. Given results of its own, the base gets another.
    of_the_base = msgspec.structs.replace(results, problems=[]) if base is candidate else results
    return Side(base.record, before, of_the_base, plan, base), Side(candidate.record, after, results, plan, candidate)


def _share_of(stored: Side, plan: Plan, request: Request) -> Side:
    """A stored side's cases that the plan's shard has. The first shard answers for those that the run lacks."""
    names = {case.name for case in plan.cases}
    if plan.shard and plan.shard.index == 1:
        names |= {row.case for row in stored.rows} - {
            case.name for case in select(request.paths, request.keyword, request.config).cases
        }
    rows = [row for row in stored.rows if row.case in names]
    corpus = Corpus.of({name: case for name, case in stored.results.corpus.cases.items() if name in names})
    return Side(stored.build, rows, msgspec.structs.replace(stored.results, results=rows, corpus=corpus))


def _is_results_file(text: str) -> bool:
    return text.lower().endswith(".json") or read_head(Path(text)).lstrip().startswith("{")


def _stored(path: Path, request: Request, *, against_a_build: bool) -> Side:
    """The rows of the file that the request selects. A user's own checks cannot be run here, but can be compared."""
    results = read_results(path)
    if results.shard and results.shard.count > 1:
        raise FileError(path, f"is one shard of {results.shard.count}; merge them all with `epgate report --json FILE`")
    if len(results.builds) != 1:
        names = ", ".join(build.build for build in results.builds) or "none"
        raise FileError(path, f"must hold the results of one build to be a side of compare, but holds {names}")
    matches, checks, levels = name_filter(request.keyword), request.chosen_checks(), {None, *request.chosen_levels()}
    if not (request.checks or against_a_build):
        checks += {row.check for row in results.results} - {SPEED, MODES}
    modes = request.chosen_modes()
    named = {case.name for case in select(request.paths, "", request.config).cases} if request.paths else None
    rows = [
        row
        for row in results.results
        if row.check in checks and row.level in levels and matches(row.case) and (named is None or row.case in named)
        if (row.mode is None or row.mode in modes) and not (request.quick and case_of(row, results).generated)
    ]
    asked = {"named_checks": request.named_checks(), "named_modes": modes if request.modes else []}
    return Side(results.builds[0], rows, msgspec.structs.replace(results, results=rows, shard=None, **asked))
