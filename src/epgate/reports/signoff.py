"""The words for what a release manager signs: each pick's evidence, what moved, and what was not looked at."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from epgate.common.vocabulary import MODES, SPEED, Outcome
from epgate.reports.groups import grouped
from epgate.reports.text import count, some_of
from epgate.results.changes import Comparison
from epgate.results.drift import DriftRow, Moved, PackageRow
from epgate.results.picks import PickRow, Reach, Status

_NAMES_SHOWN = 6
_COUNTED = ("file", "kernel", "schema", "symbol", "API")
"""The kinds of difference in a package that come by the hundred."""


class Statement(NamedTuple):
    text: str
    cases: Sequence[str] = ()
    is_alarming: bool = False


def about_pick(pick: PickRow) -> Iterator[Statement]:
    """What the linked cases say, and then what is known of the code that it touches."""
    for each in pick.evidence:
        yield Statement(f"{count(len(each.cases), 'case')} {each.why}", each.cases, each.status is Status.NOT_FIXED)
    if pick.verified:
        yield Statement(f"verified elsewhere: {pick.verified}")
    if pick.introduced:
        yield Statement(f"it is known to bring in {', '.join(pick.introduced)}", is_alarming=True)
    if pick.reach is not Reach.UNKNOWN or not pick.evidence:
        yield Statement(_reach_of(pick), pick.exercised)
    if pick.reach in (Reach.NOT_EXERCISED, Reach.UNKNOWN) and not pick.evidence:
        what = f"a case that runs {some_of(pick.missed, 2)}" if pick.missed else "one"
        yield Statement(f"to add {what}: epgate add MODEL --pr {pick.pr} --out DIR")
    if pick.broken:
        yield Statement(f"a suspect for {count(len(pick.broken), 'broken case')} of that code", pick.broken, True)
    if pick.drifted:
        yield Statement(f"{count(len(pick.drifted), 'case')} of that code drifted", pick.drifted)
    if pick.fixed and pick.status is not Status.PROVEN:
        yield Statement(f"{count(len(pick.fixed), 'case')} of that code passing on the candidate alone", pick.fixed)


def word_for(pick: PickRow) -> str:
    """Its status or, where no case is linked, the most that can be said."""
    if pick.verified and pick.status not in (Status.PROVEN, Status.NOT_FIXED):
        return "verified"
    return pick.reach if pick.status is Status.NO_COVERAGE and pick.reach is not Reach.UNKNOWN else pick.status


def _reach_of(pick: PickRow) -> str:
    touches = pick.touches
    by, code = f"by its {touches.source}, it", some_of([*touches.ops, *touches.optimizers], _NAMES_SHOWN)
    lanes = [f"the lane {lane}" for lane in touches.lanes]
    also = f"; it also changes {', '.join(touches.shared)}" if touches.shared else ""
    match pick.reach:
        case Reach.EXERCISED:
            missed = f"; none ran {some_of(pick.missed, _NAMES_SHOWN)}" if pick.missed else ""
            ran = f"{count(len(pick.exercised), 'case')} ran that on both sides"
            caveat = "" if pick.status is Status.PROVEN else ", which is no proof"
            return f"{by} touches {code or lanes[0]}: {ran}{caveat}{missed}{also}"
        case Reach.NOT_EXERCISED:
            return f"{by} touches {code or lanes[0]}, which no case ran on both sides{also}"
        case Reach.ELSEWHERE:
            return f"{by} needs {' or '.join(touches.cpus or lanes)}{f', for {code}' if code else ''}"
        case Reach.SHARED_CODE:
            return (
                f"{by} changes {', '.join(touches.shared)}, and no op or optimizer; no case is known to run those lines"
            )
        case Reach.NO_RUNTIME_CODE:
            caveat = "; build files can still change the binary" * ("build files" in touches.outside)
            return f"{by} touches no runtime code, only {', '.join(touches.outside)}{caveat}"
    hint = "its title names nothing that epgate knows" if pick.title else "nothing says what it touches"
    return f"no case is linked to it, and {hint}; --repo would tell"


def sameness(comparison: Comparison) -> list[str]:
    """What the verdict says of drift."""
    said = (
        [f"{count(comparison.sameness.identical, 'case')} bit for bit the same"]
        if comparison.sameness.identical
        else []
    )
    if drifted := {row.case for row in comparison.drift}:
        unexplained = {row.case for row in comparison.unexplained_drift}
        said += [
            f"{len(drifted):,} drifted"
            + (f" ({len(unexplained):,} with no pick to explain it)" if comparison.review else "")
        ]
    return [", ".join(said)] if said else []


def unexplained(comparison: Comparison) -> str:
    """How much has changed with no pick to explain it."""
    findings, drifted = (
        comparison.review.unexplained if comparison.review else (),
        {r.case for r in comparison.unexplained_drift},
    )
    parts = [count(len(findings), "finding")] * bool(findings) + [f"the drift of {count(len(drifted), 'case')}"] * bool(
        drifted
    )
    return f"Changed with no pick to explain it: {', and '.join(parts) or 'nothing'}"


def drift_groups(rows: Sequence[DriftRow]) -> list[Statement]:
    groups = grouped(rows, lambda row: (row.shared, row.what, row.picks))
    found = [_drift_group(own) for own in groups.values()]
    return sorted(found, key=lambda each: (not each.is_alarming, -len(each.cases)))


def _drift_group(rows: Sequence[DriftRow]) -> Statement:
    first, cases = rows[0], list(dict.fromkeys(row.case for row in rows))
    if first.what is Moved.GRAPH:
        added, removed = (dict.fromkeys(op for row in rows for op in getattr(row, key)) for key in ("added", "removed"))
        ops = [f"{word} {some_of(own, 3)}" for word, own in (("with", added), ("without", removed)) if own]
        how = f"another graph, {' and '.join(ops) or 'of the same ops'}"
    else:
        largest, ulps = max(row.distance or 0 for row in rows), max(row.ulps or 0 for row in rows)
        if first.ulps is None:
            how = f"other bits{f', by {largest:.2g} or more' if largest else ''}"
        else:
            how = (
                f"other bits, by up to {largest:.2g} ({ulps:,.{0 if ulps >= 1 else 2}f} ulp)"
                if largest
                else "other bits of zeros, NaNs or strings"
            )
    picks = f"; touched by {', '.join(f'#{pr}' for pr in first.picks)}" if first.picks else ""
    return Statement(
        f"{first.shared or 'no op in common'}: {count(len(cases), 'case')} with {how}{picks}", cases, not picks
    )


def package_changes(rows: Sequence[PackageRow]) -> Iterator[str]:
    """A line for each difference that can keep a build from installing or loading. The others are counted."""
    by_kind = grouped(rows, lambda row: row.what.partition(" ")[0])
    yield from (change_of(row) for kind, own in by_kind.items() if kind not in _COUNTED for row in own)
    for kind in (kind for kind in _COUNTED if kind in by_kind):
        ways = grouped(
            by_kind[kind],
            lambda row: "removed" if row.candidate is None else "added" if row.base is None else "changed",
        )
        for way in (way for way in ("removed", "changed", "added") if way in ways):
            names = (row.what.partition(" ")[2] for row in ways[way])
            yield f"{count(len(ways[way]), kind.replace('API', 'Python name'))} {way}: {some_of(names, 3)}"


def change_of(row: PackageRow) -> str:
    return f"{row.what}: {row.base or 'none'} -> {row.candidate or 'none'}"


def not_looked_at(comparison: Comparison) -> Iterator[Statement]:
    """What this comparison says nothing of."""
    results = comparison.results
    rows = [row for row in results.results if row.build == comparison.candidate]
    if comparison.narrowed_to:
        yield Statement(f"whatever lies outside {comparison.narrowed_to}")
    checks = {row.check for row in rows}
    absent = {"outputs": "the outputs at each level", MODES: "the modes", SPEED: "speed and memory (--check speed)"}
    yield from (Statement(words) for check, words in absent.items() if check not in checks)
    if MODES in checks:
        yield Statement("drift in the modes, whose results are only held against the tolerances")
    ran = {row.case for row in rows if row.outcome is Outcome.PASS}
    if idle := list(dict.fromkeys(row.case for row in rows if row.case not in ran and not row.outcome.is_failure)):
        yield Statement(
            f"{count(len(idle), 'case')} that the candidate has no kernel or opset for, or left to the CPU", idle
        )
    for why, cases in comparison.sameness.unknown.items():
        yield Statement(f"drift of {count(len(cases), 'case')}: cannot tell, since {why}", cases)
    if not all(build.package for build in results.builds):
        yield Statement("the package, of which a side has no record")
    lanes = ", ".join(dict.fromkeys(build.lane for build in results.builds))
    picks = comparison.review.picks if comparison.review else ()
    wanted = Counter(
        place
        for pick in picks
        for place in {*pick.lanes, *pick.touches.lanes, *pick.touches.cpus * (pick.reach is Reach.ELSEWHERE)}
        - {build.lane for build in results.builds}
    )
    needed = (
        f"; picks need {', '.join(f'{place} ({number})' for place, number in wanted.most_common())}" if wanted else ""
    )
    yield Statement(f"any lane but {lanes}, and any machine but {results.machine.cpu or 'that of the results'}{needed}")
