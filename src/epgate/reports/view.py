"""What every report renders. A run is judged by its known issues, and a comparison by its two sides alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from epgate.common.vocabulary import Exit, Level, Outcome
from epgate.reports import kernels, picks, signoff
from epgate.reports.groups import Group, by_cause, by_issue, grouped
from epgate.reports.text import Line, Notice, count, printable, some_of
from epgate.results.changes import Change, Comparison
from epgate.results.schema import IssueRecord, Results, Row

VERDICTS = {
    Exit.GREEN: Line("PASSED", "bold green"),
    Exit.REGRESSION: Line("FAILED", "bold red"),
    Exit.NOT_JUDGED: Line("NOT JUDGED", "bold yellow"),
}


class Standing(StrEnum):
    """What a row means to a reader, the gravest first."""

    REGRESSION = "regression"
    INVALID = "invalid"
    ACCEPTED = "accepted"
    STALE = "stale"
    FIXED = "fixed"
    KNOWN = "known"
    NOT_RUN = "not-run"
    PASS = "pass"


class Section(NamedTuple):
    id: str
    title: str
    standing: Standing
    groups: Sequence[Group]

    @property
    def cases(self) -> int:
        return len({row.case for group in self.groups for row in group.rows})


class View(ABC):
    """Every reason for an exit other than 0 is in `failures`, `faults` or `obstacles`."""

    comparison: Comparison | None = None
    sections: Sequence[Section]
    """The findings under their headings, the regressions first. A section may be empty."""
    summary: str
    """What follows the verdict's word."""
    faults: Sequence[Notice] = ()
    """What gives exit 1 and is no row."""
    warnings: Sequence[Notice] = ()
    lost: Sequence[Notice] = ()
    """Those of `faults` that are kernels which the candidate no longer has."""
    remarks: Sequence[Notice] = ()
    """Those of `warnings` that are about kernels and optimizers."""
    failing: Sequence[Standing] = (Standing.REGRESSION,)

    def __init__(self, results: Results, judged: Sequence[Row], exit_code: Exit, obstacles: Iterable[str]) -> None:
        self.results, self.exit_code, self.word = results, exit_code, VERDICTS[exit_code].text
        self.judged = judged
        """The rows that the verdict is about. Those of a comparison are the candidate's."""
        self.obstacles = list(obstacles)
        """Why it could not be judged."""
        invalid = grouped((row for row in results.results if row.outcome is Outcome.INVALID), lambda row: row.case)
        groups = [Group(case, rows) for case, rows in invalid.items()]
        self.invalid = Section("invalid", "Cases that cannot be read", Standing.INVALID, groups)

    @abstractmethod
    def standing(self, row: Row) -> Standing: ...

    @abstractmethod
    def remark(self, row: Row) -> str:
        """Why a judged row has its standing, where its outcome does not say."""

    @property
    def verdict(self) -> str:
        return printable(f"{self.word}: {self.summary}")

    @property
    def failures(self) -> list[Group]:
        """The groups of rows that fail the gate."""
        return [group for section in self.sections if section.standing in self.failing for group in section.groups]

    @property
    def explain_command(self) -> str | None:
        """The command that looks into the first regression that `explain` can take."""
        return next((row.explain for group in self.sections[0].groups for row in group.rows if row.explain), None)

    @property
    def reasons_not_judged(self) -> list[str]:
        """The obstacles, and why each unreadable case cannot be read."""
        return [*self.obstacles, *dict.fromkeys(row.detail for group in self.invalid.groups for row in group.rows)]

    def not_run(self) -> Iterator[tuple[str, list[str]]]:
        """Each reason why cases did not run, with those cases, where that neither fails the gate nor is known."""
        rows = (row for row in self.judged if not row.known and self.standing(row) is Standing.NOT_RUN)
        for why, own in grouped(rows, _why_not_run).items():
            yield why, Group(why, own).cases

    def facts(self) -> Iterator[str]:
        """What a reader must know of how the run was made, to weigh its verdict."""
        results = self.results
        if results.config is not None:
            yield f"Configuration: {results.config or 'none was found'}"
        if results.from_corpus:
            yield f"No such folder here, so taken from the bundled corpus: {some_of(results.from_corpus, 5)}"
        if results.quick:
            yield "--quick left out the modes and the generated cases"
        elif results.quick_on:
            yield (
                f"Left out on {some_of(results.quick_on, 4)}: the modes and the generated cases. "
                "Ask for them with `--check modes` and `-k generated`, or by a family such as `kernels`"
            )
        for build in (build for build in results.builds if build.selection):
            yield f"On {build.build}, only its default ran: {build.selection}. A PATH or -k asks for others"
        if passes := [row for row in self.judged if has_goldens_of_a_build(row, results)]:
            cases = Group("", passes).cases
            named = f"{count(len(cases), 'case')} ({some_of(cases, 3)})"
            yield f"Passed against goldens from a build, and not the reference: {named}"
        if unsigned := dict.fromkeys(row.known for row in self.judged if row.unsigned and row.known):
            yield (
                f"Known issues with no signature, which cover any such failure: {some_of(unsigned, 3)}. "
                "`epgate known update RESULTS` records one"
            )

    def is_repetition(self, row: Row) -> bool:
        """Whether a row of a mode says only what the case says without the mode. Reports show that once."""
        plain = self._without_a_mode.get((row.case, row.build)) if row.mode else None
        if plain is None or (plain.outcome, plain.known) != (row.outcome, row.known):
            return False
        return self.standing(plain) is self.standing(row) is not Standing.PASS

    @cached_property
    def _without_a_mode(self) -> dict[tuple[str, str], Row]:
        return {(r.case, r.build): r for r in self.results.results if r.level is Level.ALL and r.check == "outputs"}


def has_goldens_of_a_build(row: Row, results: Results) -> bool:
    """Whether a row is a pass that shows only that two builds agree."""
    case = results.corpus.cases.get(row.case)
    return row.outcome is Outcome.PASS and row.check != "rewrites" and bool(case and case.goldens)


def view_of(subject: Results | Comparison) -> View:
    return _RunView(subject) if isinstance(subject, Results) else _ComparisonView(subject)


class _RunView(View):
    def __init__(self, results: Results) -> None:
        super().__init__(results, results.results, results.exit_code(), results.obstacles())
        rows = [row for row in results.results if (row.regression or row.known) and not self.is_repetition(row)]
        regressions = by_cause((row for row in rows if row.regression), results)
        stale = by_issue((row for row in rows if row.is_stale), results)
        self.sections = [
            Section("regressions", "Regressions", Standing.REGRESSION, regressions),
            self.invalid,
            Section("stale", "Known issues that no longer fail", Standing.STALE, stale),
            Section("known", "Known issues", Standing.KNOWN, by_issue((row for row in rows if row.expected), results)),
        ]
        said = [f"regressions in {count(self.sections[0].cases, 'case')}"] if regressions else []
        if results.strict:
            self.failing = Standing.REGRESSION, Standing.STALE
            said += [f"{count(len(stale), 'known issue')} out of date"] if stale else []
        else:
            self.warnings = [
                Notice(f"the known issue {issue.title} no longer fails", f"{issue.extent}: {some_of(issue.cases, 5)}")
                for issue in stale
            ]
        scope = f"{count(len(results.corpus.cases), 'case')} on {count(len(results.builds), 'build')}"
        self.summary = f"{'; '.join([*said, *self.obstacles]) or 'no regression'} ({scope}, {results.seconds:.1f} s)"

    def standing(self, row: Row) -> Standing:
        if row.regression:
            return Standing.REGRESSION
        return Standing.STALE if row.is_stale else _by_outcome(row.outcome)

    def remark(self, row: Row) -> str:
        if row.is_stale:
            return f"the known issue {row.known} no longer fails"
        return f"known issue {row.known}" if row.expected else ""


_SECTIONS = {
    (Change.BROKEN, False): ("regressions", "Broken", Standing.REGRESSION),
    (Change.BROKEN, True): ("accepted", "Broken, and accepted", Standing.ACCEPTED),
    (Change.FIXED, False): ("fixed", "Fixed", Standing.FIXED),
    (Change.NEWLY_SUPPORTED, False): ("supported", "Newly supported", Standing.FIXED),
    (Change.STILL_BROKEN, False): ("known", "Still broken", Standing.KNOWN),
}


class _ComparisonView(View):
    def __init__(self, comparison: Comparison) -> None:
        results, self._candidate = comparison.results, comparison.candidate
        judged = {row.key: row for row in results.results if row.build == comparison.candidate}
        super().__init__(results, list(judged.values()), comparison.exit_code(), comparison.obstacles)
        self.comparison = comparison
        self._base = {row.key: row.outcome for row in results.results if row.build == comparison.base}
        self._changes = {row.key: (f.change, f.accepted) for f in comparison.findings for row in f.rows}
        groups: dict[tuple[Change, bool], list[Group]] = {kind: [] for kind in _SECTIONS}
        for finding in comparison.findings:
            if rows := [row for row in finding.rows if not self.is_repetition(judged.get(row.key, row))]:
                issue = IssueRecord(finding.reason, fixed_by=tuple(finding.fixed_by))
                groups[finding.change, finding.accepted].append(Group(finding.title, rows, issue))
        broken, *others = (Section(*heading, groups[kind]) for kind, heading in _SECTIONS.items())
        self.sections = [broken, self.invalid, *others]
        unused = [Notice(f"accepted {name}", "accepted, but not broken") for name in comparison.unused]
        self.lost = list(kernels.losses(comparison, accepted=False))
        self.remarks = list(kernels.remarks(comparison))
        self.faults = [*self.lost, *(unused if comparison.strict else ()), *picks.faults(comparison.review)]
        if comparison.require_identical:
            groups_moved = signoff.drift_groups(comparison.unexplained_drift)
            self.faults += [Notice(f"drift in {each.cases[0]}", each.text) for each in groups_moved]
        self.warnings = [*(Notice("note", note) for note in comparison.notes), *(() if comparison.strict else unused)]
        self.warnings += self.remarks
        totals = [f"{s.cases:,} {s.id if s.id == 'accepted' else s.title.lower()}" for s in others if s.groups]
        totals += [f"kernels of {count(len(self.lost), 'op')} lost"] if self.lost else []
        said = [", ".join([f"{broken.cases:,} broken", *totals]), *signoff.sameness(comparison)]
        said += (
            ["--require-identical allows none"] if comparison.require_identical and comparison.unexplained_drift else []
        )
        said += [*picks.summary(comparison.review), *self.obstacles]
        sides = f"{comparison.base} -> {comparison.candidate}"
        self.summary = f"{sides}: {'; '.join(said)} ({count(comparison.compared, 'case')})"

    def standing(self, row: Row) -> Standing:
        change = self._changes.get(row.key) if row.build == self._candidate else None
        return _SECTIONS[change][2] if change and change[0] is not Change.STILL_BROKEN else _by_outcome(row.outcome)

    def remark(self, row: Row) -> str:
        if row.key not in self._changes:
            return ""
        change, accepted = self._changes[row.key]
        return f"{change}{', and accepted' if accepted else ''} (the base: {self._base.get(row.key, 'no result')})"


def _by_outcome(outcome: Outcome) -> Standing:
    if outcome is Outcome.PASS:
        return Standing.PASS
    if outcome is Outcome.INVALID:
        return Standing.INVALID
    return Standing.KNOWN if outcome.is_failure else Standing.NOT_RUN


def _why_not_run(row: Row) -> str:
    if row.outcome is Outcome.FALLBACK:
        return "the provider left it to the CPU"
    return "the opset or IR version is newer than the build" if row.too_new else "a kernel is missing"
