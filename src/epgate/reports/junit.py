"""JUnit XML for GitHub's actions, GitLab and Azure Pipelines. It is never greener than the exit code."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple
from xml.etree import ElementTree

from epgate.common.vocabulary import Outcome
from epgate.reports.failures import UNCONFIRMED
from epgate.reports.faults import fails, obstacles, other_faults, results_of, said_of
from epgate.reports.text import clip, count, printable, some_of
from epgate.results.changes import Change, ChangeRow, Comparison
from epgate.results.picks import Status
from epgate.results.schema import Results, Row

MOST_BYTES = 29_000_000
"""GitLab takes files under 30 MB."""
MOST_TESTS = 50_000
"""Some releases of GitLab refuse a file of over 250,000 XML objects."""
_GATE = "epgate"
_LONGEST_MESSAGE = 500
_LONGEST_DETAIL = 4000


class _Mark(StrEnum):
    """The element inside a test case. A pass has none."""

    PASSED = "passed"
    SKIPPED = "skipped"
    FAILURE = "failure"
    ERROR = "error"


class _Test(NamedTuple):
    suite: str
    classname: str
    name: str
    """Unique by itself, since Azure Pipelines knows a test by nothing else."""
    mark: _Mark
    kind: str = ""
    text: str = ""
    """Its first line is the message."""


def render(subject: Results | Comparison) -> str:
    """One test for each row. Where that is too many, those of a family fold into one: the good news first."""
    whole, tests = list(_of_the_whole(subject)), list(_of_rows(subject))
    for marks in ((), (_Mark.PASSED,), (_Mark.PASSED, _Mark.SKIPPED), tuple(_Mark)):
        if len(folded := _folded(tests, marks)) <= MOST_TESTS:
            text = _document([*whole, *folded], results_of(subject))
            if len(text.encode()) <= MOST_BYTES:
                return text
    in_one_family = [test._replace(classname=_GATE) for test in tests]
    return _document([*whole, *_folded(in_one_family, tuple(_Mark))], results_of(subject))


def _of_the_whole(subject: Results | Comparison) -> Iterator[_Test]:
    if reasons := obstacles(subject):
        yield _Test(_GATE, _GATE, "everything was judged", _Mark.ERROR, "not-judged", _lines("\n".join(reasons)))
    if isinstance(subject, Comparison):
        for fault in other_faults(subject):
            yield _Test(_GATE, _GATE, fault.name, _Mark.FAILURE, "gate", printable(fault.message))
        for pick in subject.review.picks if subject.review else ():
            if subject.review and not fails(pick, subject.review):
                mark = _Mark.PASSED if pick.status is Status.PROVEN else _Mark.SKIPPED
                yield _Test(_GATE, _GATE, f"pick #{pick.pr}", mark, pick.status, printable(said_of(pick)))


def _of_rows(subject: Results | Comparison) -> Iterator[_Test]:
    if isinstance(subject, Results):
        for row in subject.results:
            yield _test(row, f", {row.build}", *_in_a_run(row, strict=subject.strict))
        return
    changes = {(change.case, change.check, change.level): change for change in subject.changes}
    for row in subject.results.results:
        if row.build == subject.candidate:  # its name leaves the build out, and so is the same for every wheel
            yield _test(row, "", *_in_a_comparison(row, changes.get((row.case, row.check, row.level))))


def _in_a_run(row: Row, *, strict: bool) -> tuple[_Mark, str]:
    if row.regression:
        return _Mark.FAILURE, ""
    if row.is_stale and strict:
        return _Mark.FAILURE, f"the known issue {row.known} no longer fails: "
    return _not_failed(row), f"known issue {row.known}: " if row.expected else ""


def _in_a_comparison(row: Row, change: ChangeRow | None) -> tuple[_Mark, str]:
    if change is None:
        return _not_failed(row), ""
    mark = _Mark.FAILURE if change.change is Change.BROKEN and not change.accepted else _not_failed(row)
    return mark, f"{change.change}{', and accepted' if change.accepted else ''} (the base: {change.base}): "


def _not_failed(row: Row) -> _Mark:
    return {Outcome.PASS: _Mark.PASSED, Outcome.INVALID: _Mark.ERROR}.get(row.outcome, _Mark.SKIPPED)


def _test(row: Row, build: str, mark: _Mark, preface: str) -> _Test:
    name = f"{row.case} [{row.check}{f', {row.level}' if row.level else ''}{build}]"
    family = row.case.rpartition("/")[0] or "cases"
    if mark is _Mark.PASSED:
        return _Test(row.build, family, name, mark)
    text = _lines(f"{preface}{row.outcome}{': ' if row.detail else ''}{row.detail}")
    repeat = f"\nrepeat: {printable(row.repeat)}" if row.repeat else ""
    repeat += f"\n{UNCONFIRMED}" if row.unconfirmed else ""
    return _Test(row.build, family, name, mark, "stale" if row.is_stale else row.outcome, text + repeat)


def _lines(text: str) -> str:
    return "\n".join(map(printable, clip(text, _LONGEST_DETAIL).split("\n")))


def _folded(tests: Sequence[_Test], marks: Sequence[_Mark]) -> list[_Test]:
    kept = [test for test in tests if test.mark not in marks]
    groups: dict[tuple[str, str, _Mark], list[_Test]] = {}
    for test in tests:
        if test.mark in marks:
            groups.setdefault((test.suite, test.classname, test.mark), []).append(test)
    for (suite, family, mark), group in groups.items():
        many = count(len(group), "result")
        text = printable(f"{many}, too many to list: {some_of((test.name for test in group), 5)}")
        kept.append(_Test(suite, family, f"{family} [{many} folded, {mark}, {suite}]", mark, "folded", text))
    return kept


def _document(tests: Sequence[_Test], results: Results) -> str:
    suites: dict[str, list[_Test]] = {}
    for test in tests:
        suites.setdefault(test.suite, []).append(test)
    root = ElementTree.Element("testsuites", {"name": _GATE, **_counts(tests), "time": f"{results.seconds:.3f}"})
    names: Counter[str] = Counter()
    for name, own in suites.items():
        # Only the whole run is timed.
        attributes = {"name": printable(name), **_counts(own), "time": f"{results.seconds * len(own) / len(tests):.3f}"}
        if results.started:
            attributes["timestamp"] = printable(results.started.removesuffix("+00:00"))
        suite = ElementTree.SubElement(root, "testsuite", attributes)
        suite.extend([_element(test, names) for test in own])
    ElementTree.indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _element(test: _Test, names: Counter[str]) -> ElementTree.Element:
    name = printable(test.name)
    names[name] += 1  # an escaped character and its escape, typed out, read alike
    name += f" ({names[name]})" if names[name] > 1 else ""
    element = ElementTree.Element("testcase", classname=printable(test.classname), name=name, time="0")
    if test.mark is not _Mark.PASSED:
        inner = ElementTree.SubElement(element, test.mark.value)
        inner.set("message", clip(test.text.partition("\n")[0], _LONGEST_MESSAGE))
        if test.mark is not _Mark.SKIPPED:
            inner.set("type", str(test.kind))
            inner.text = test.text  # GitLab shows the text, and Azure Pipelines the message as well
    return element


def _counts(tests: Sequence[_Test]) -> dict[str, str]:
    marks = Counter(test.mark for test in tests)
    return {
        "tests": str(len(tests)),
        "failures": str(marks[_Mark.FAILURE]),
        "errors": str(marks[_Mark.ERROR]),
        "skipped": str(marks[_Mark.SKIPPED]),
    }
