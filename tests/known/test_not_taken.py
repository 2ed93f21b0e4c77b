"""The entry that says what a provider does not take."""

from hypothesis import given
from hypothesis import strategies as st

from epgate.common.vocabulary import Level, Outcome
from epgate.known.editing import with_entry, without_entry
from epgate.known.issue import Platform
from epgate.known.matching import KnownIssues
from epgate.known.not_taken import updated
from epgate.results.schema import Row

PLATFORM = Platform(("npu",), "1.32.0", (), can_fall_back=True)
SUBJECTS = ["Abs float", "Abs float", "Abs float", "Abs int8", "Abs int8", "Conv float"]


def rows_of(case, subject, left):
    outcomes = [Outcome.FALLBACK if level in left else Outcome.PASS for level in Level]
    return [
        Row(f"f/{case}", "/case", "npu", "outputs", level, outcome, False, "", subject=subject)
        for level, outcome in zip(Level, outcomes, strict=True)
    ]


def entry(cases, old=None, *, is_whole=True):
    return updated(old, [row for rows in cases for row in rows], "npu", ">=1.32.0", "file", is_whole=is_whole)


def assessed(issue, rows):
    return KnownIssues([issue] if issue else []).assess(rows, None, PLATFORM)


def test_an_op_that_is_left_in_many_cases_is_one_line():
    cases = [rows_of(f"{name}{n}", f"Abs {name}", set(Level)) for name in ("float", "int8") for n in range(50)]
    [expectation] = entry([*cases, rows_of("taken", "Abs float", set())]).expectations
    assert (expectation.subjects, expectation.but, expectation.cases) == (("Abs float int8",), ("f/taken",), ())


def test_a_run_of_some_cases_keeps_what_is_known_of_the_others():
    left = [rows_of(n, "Abs float", set(Level)) for n in range(3)]
    issue = entry([rows_of(0, "Abs float", set())], entry(left), is_whole=False)
    assert [assessed(issue, rows)[0].regression for rows in left] == [True, False, False]


@given(st.lists(st.sets(st.sampled_from(list(Level))), min_size=len(SUBJECTS), max_size=len(SUBJECTS)))
def test_the_entry_covers_each_fallback_that_was_seen_and_no_other(left):
    cases = [rows_of(n, subject, levels) for n, (subject, levels) in enumerate(zip(SUBJECTS, left, strict=True))]
    issue = entry(cases)
    for n, (rows, subject, levels) in enumerate(zip(cases, SUBJECTS, left, strict=True)):
        assert not any(row.regression or row.is_stale for row in assessed(issue, rows))
        assert {row.level for row in assessed(issue, rows_of(n, subject, set(Level))) if row.expected} == levels


def test_a_files_only_entry_can_be_written_anew():
    issue = entry([rows_of(0, "Abs float", set(Level))])
    text = with_entry("# of the NPU\n", issue, "")
    assert with_entry(without_entry(text, 0), issue, "") == text
