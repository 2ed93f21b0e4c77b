"""The one entry that says what a lane's provider does not take of a corpus, by op and type."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from epgate.common.vocabulary import Level, Outcome
from epgate.known.issue import Expectation, IssueKind, KnownIssue
from epgate.results.schema import Row

_REASON = "The provider leaves these to another. `epgate known update` writes this entry, and undoes any edit."


def id_for(lane: str) -> str:
    return f"{lane}-not-taken"


class _AtALevel(NamedTuple):
    subjects: set[str]
    but: set[str]
    cases: set[str]


def updated(
    old: KnownIssue | None, rows: Sequence[Row], lane: str, versions: str, file: str, *, is_whole: bool
) -> KnownIssue | None:
    """The entry that covers just the fallbacks among these rows, and what it covered of cases that they lack.

    Only a run of the whole corpus can tell that a provider takes an op and a type nowhere, or hardly anywhere.
    """
    levels: dict[Level, _AtALevel] = {}
    for level in Level:
        entries = [each for each in (old.expectations if old else ()) if level in each.levels]
        levels[level] = _AtALevel(
            *({name for each in entries for name in getattr(each, key)} for key in ("each_subject", "but", "cases"))
        )
        by_subject: dict[str, list[Row]] = defaultdict(list)
        for row in (row for row in rows if row.level is level):
            by_subject[row.subject].append(row)
        for subject, own in by_subject.items():
            _note(levels[level], subject, own, is_whole=is_whole)
    expectations = tuple(_expectations(levels, {row.case: row.subject for row in rows}, lane, versions))
    if not expectations:
        return None
    return KnownIssue(
        id=id_for(lane), reason=_REASON, kind=IssueKind.MISSING_FEATURE, expectations=expectations, file=file
    )


def _note(state: _AtALevel, subject: str, rows: Sequence[Row], *, is_whole: bool) -> None:
    """A failure says nothing of what the provider takes, and another entry covers it."""
    left = {row.case for row in rows if row.outcome is Outcome.FALLBACK}
    taken = {row.case for row in rows if row.really_ran}
    if is_whole:
        (state.subjects.add if len(left) > len(taken) else state.subjects.discard)(subject)
    for names in (state.but, state.cases):
        names.difference_update(row.case for row in rows)
    (state.but if subject in state.subjects else state.cases).update(taken if subject in state.subjects else left)


def _expectations(
    levels: Mapping[Level, _AtALevel], subjects: Mapping[str, str], lane: str, versions: str
) -> Iterable[Expectation]:
    """One for each set of levels. A case is an exception to its subject at all of that subject's levels, or named."""
    at: dict[tuple[str, str], list[Level]] = defaultdict(list)
    for level, state in levels.items():
        for key in _AtALevel._fields:
            for name in getattr(state, key):
                at[key, name].append(level)
    every_exception = {name for key, name in at if key == "but"}
    for name in every_exception & subjects.keys():  # where it is no exception after all, it is named
        at["cases", name] += [level for level in at["subjects", subjects[name]] if level not in at["but", name]]
    groups: dict[tuple[Level, ...], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (key, name), own in sorted(at.items()):
        shown = at["subjects", subjects[name]] if key == "but" and name in subjects else own
        if shown:
            groups[tuple(level for level in Level if level in shown)][key].append(name)
    for where, names in sorted(groups.items(), key=lambda group: (-len(group[0]), group[0])):
        types: dict[str, list[str]] = defaultdict(list)
        for ops, _, name in (subject.partition(" ") for subject in names["subjects"]):
            types[ops].append(name)
        if types or names["cases"]:
            lines = tuple(" ".join([ops, *each]) for ops, each in types.items())
            yield Expectation(
                subjects=lines,
                but=tuple(names["but"]),
                cases=tuple(names["cases"]),
                outcome=Outcome.FALLBACK,
                lane=lane,
                versions=versions,
                levels=where,
            )
