"""JUnit XML for GitHub's actions, GitLab and Azure Pipelines. It is never greener than the exit code."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple
from xml.etree import ElementTree

from epgate.common.vocabulary import Outcome
from epgate.reports.failures import UNCONFIRMED
from epgate.reports.picks import notice_of
from epgate.reports.text import clip, count, printable, some_of
from epgate.reports.view import Standing, View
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


class _TestCase(NamedTuple):
    suite: str
    classname: str
    name: str
    """Unique by itself, since Azure Pipelines knows a test by nothing else."""
    mark: _Mark
    kind: str = ""
    text: str = ""
    """Its first line is the message."""


def render(view: View) -> str:
    """One test for each row. Where that is too many, those of a family fold into one: the good news first."""
    whole, tests = list(_of_the_whole(view)), [_of_a_row(row, view) for row in view.judged]
    for marks in ((), (_Mark.PASSED,), (_Mark.PASSED, _Mark.SKIPPED), tuple(_Mark)):
        if len(folded := _folded(tests, marks)) <= MOST_TESTS:
            text = _document([*whole, *folded], view.results)
            if len(text.encode()) <= MOST_BYTES:
                return text
    in_one_family = [test._replace(classname=_GATE) for test in tests]
    return _document([*whole, *_folded(in_one_family, tuple(_Mark))], view.results)


def _of_the_whole(view: View) -> Iterator[_TestCase]:
    if view.obstacles:
        reasons = _lines("\n".join(view.reasons_not_judged))
        yield _TestCase(_GATE, _GATE, "everything was judged", _Mark.ERROR, "not-judged", reasons)
    for fault in view.faults:
        yield _TestCase(_GATE, _GATE, fault.title, _Mark.FAILURE, "gate", printable(fault.message))
    if view.comparison and (review := view.comparison.review):
        for pick in review.picks:
            if not review.fails(pick):
                notice, mark = notice_of(pick), _Mark.PASSED if pick.status is Status.PROVEN else _Mark.SKIPPED
                yield _TestCase(_GATE, _GATE, notice.title, mark, pick.status, printable(notice.message))


def _of_a_row(row: Row, view: View) -> _TestCase:
    build = None if view.comparison else row.build  # so that the name is the same for every candidate
    name = f"{row.case} [{', '.join(filter(None, (row.check, row.level, row.mode, build)))}]"
    family, standing = row.case.rpartition("/")[0] or "cases", view.standing(row)
    is_repetition = view.is_repetition(row)
    if standing in view.failing and not is_repetition:
        mark = _Mark.FAILURE
    elif row.outcome is Outcome.PASS:
        return _TestCase(row.build, family, name, _Mark.PASSED)
    else:
        mark = _Mark.ERROR if standing is Standing.INVALID and not is_repetition else _Mark.SKIPPED
    said = ("as without the mode", row.outcome) if is_repetition else (view.remark(row), row.outcome, row.detail)
    text = _lines(": ".join(filter(None, said)))
    text += f"\nrepeat: {printable(row.repeat)}" if row.repeat else ""
    text += f"\n{UNCONFIRMED}" if row.unconfirmed else ""
    return _TestCase(row.build, family, name, mark, "stale" if row.is_stale else row.outcome, text)


def _lines(text: str) -> str:
    return "\n".join(map(printable, clip(text, _LONGEST_DETAIL).split("\n")))


def _folded(tests: Sequence[_TestCase], marks: Sequence[_Mark]) -> list[_TestCase]:
    kept = [test for test in tests if test.mark not in marks]
    groups: dict[tuple[str, str, _Mark], list[_TestCase]] = {}
    for test in tests:
        if test.mark in marks:
            groups.setdefault((test.suite, test.classname, test.mark), []).append(test)
    for (suite, family, mark), group in groups.items():
        many = count(len(group), "result")
        text = printable(f"{many}, too many to list: {some_of((test.name for test in group), 5)}")
        kept.append(_TestCase(suite, family, f"{family} [{many} folded, {mark}, {suite}]", mark, "folded", text))
    return kept


def _document(tests: Sequence[_TestCase], results: Results) -> str:
    suites: dict[str, list[_TestCase]] = {}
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


def _element(test: _TestCase, names: Counter[str]) -> ElementTree.Element:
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


def _counts(tests: Sequence[_TestCase]) -> dict[str, str]:
    marks = Counter(test.mark for test in tests)
    return {
        "tests": str(len(tests)),
        "failures": str(marks[_Mark.FAILURE]),
        "errors": str(marks[_Mark.ERROR]),
        "skipped": str(marks[_Mark.SKIPPED]),
    }
