"""Shows that the tolerances bite: spoiled cases go through the gate's own worker and judge, and must fail."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from epgate.builds.resolve import Installation
from epgate.cases.case import Case, CaseFolder
from epgate.cases.read import read_case
from epgate.common.progress import Advance
from epgate.common.vocabulary import Level, Outcome
from epgate.corpus.parallel import in_parallel
from epgate.corpus.spoilers import SPOILERS
from epgate.guest.protocol import Settings
from epgate.reports.text import Line, count, printable, table
from epgate.runner import Runner

_UNOPTIMIZED = Settings(Level.NONE)
_CASES_PER_TASK = 100


@dataclass
class Spoiling:
    tried: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By family and spoiler: the spoiled cases that still ran. One that is refused shows nothing about a tolerance."""
    noticed: Counter[tuple[str, str]] = field(default_factory=Counter)
    missed: list[tuple[str, str]] = field(default_factory=list)
    """Each case that passed though spoiled, with the spoiler."""
    never_failing: list[str] = field(default_factory=list)
    """Cases that passed however they were spoiled."""
    already_failing: int = 0
    refused: int = 0
    """Cases that must be refused, which have no goldens and no tolerance."""


def spoil(cases: Sequence[CaseFolder], installation: Installation, timeout: float, advance: Advance) -> Spoiling:
    """Spoils each case in every way that suits it, and counts the spoiled cases that fail."""
    whole, done = Spoiling(), 0
    shares = [cases[start : start + _CASES_PER_TASK] for start in range(0, len(cases), _CASES_PER_TASK)]
    for share, part in in_parallel(partial(_spoil_share, installation, timeout), shares):
        advance(done := done + len(share), len(cases))
        whole.tried += part.tried
        whole.noticed += part.noticed
        whole.missed = sorted(whole.missed + part.missed)
        whole.never_failing = sorted(whole.never_failing + part.never_failing)
        whole.already_failing += part.already_failing
        whole.refused += part.refused
    return whole


def _spoil_share(installation: Installation, timeout: float, cases: Sequence[CaseFolder]) -> Spoiling:
    with Runner(installation, timeout) as runner:
        return _spoil_on(runner, cases)


def _spoil_on(runner: Runner, cases: Sequence[CaseFolder]) -> Spoiling:
    spoiling = Spoiling()
    for folder in cases:
        case = read_case(folder)
        if case.metadata.refused:
            spoiling.refused += 1
            continue
        if runner.judge(case, _UNOPTIMIZED).outcome is not Outcome.PASS:
            spoiling.already_failing += 1
            continue
        outcomes = dict(_spoiled_outcomes(case, runner))
        for spoiler, outcome in outcomes.items():
            key = folder.name.partition("/")[0], spoiler
            spoiling.tried[key] += outcome in (Outcome.PASS, Outcome.WRONG)
            spoiling.noticed[key] += outcome is Outcome.WRONG
        spoiling.missed += [(folder.name, name) for name, outcome in outcomes.items() if outcome is Outcome.PASS]
        if Outcome.WRONG not in outcomes.values():
            spoiling.never_failing.append(folder.name)
    return spoiling


def spoiling_report(spoiling: Spoiling, *, verbose: bool) -> Iterator[Line]:
    if verbose:
        yield from (Line(printable(f"{case} passes with {spoiler}")) for case, spoiler in spoiling.missed)
    rows: list[list[str | int]] = [
        [*key, tried, spoiling.noticed[key]] for key, tried in sorted(spoiling.tried.items()) if tried
    ]
    yield from table(["family", "spoiled with", "cases", "noticed"], rows)
    yield Line()
    yield Line(f"Left out, as they do not pass unspoiled: {count(spoiling.already_failing, 'case')}")
    if spoiling.refused:
        yield Line(f"Left out, as they have no goldens: {count(spoiling.refused, 'case')}")
    yield Line(f"No spoiling can fail: {count(len(spoiling.never_failing), 'case')}", "bold")
    yield from (Line(printable(f"  {name}")) for name in spoiling.never_failing)


def _spoiled_outcomes(case: Case, runner: Runner) -> Iterator[tuple[str, Outcome]]:
    for spoiler in SPOILERS:
        if spoiled := spoiler.apply(case):
            yield spoiler.name, runner.judge(spoiled, _UNOPTIMIZED).outcome
