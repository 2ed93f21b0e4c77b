"""JUnit, Markdown and annotations, read back as their readers read them."""

import html
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from epgate.common.vocabulary import Outcome
from epgate.reports import annotations, junit, markdown
from epgate.reports.markup import code, prose, table_row
from epgate.reports.screen import last_screen
from epgate.reports.text import printable
from epgate.reports.view import view_of
from epgate.results.changes import Comparison
from epgate.results.file import read_results, write_results
from epgate.results.schema import CaseRecord, Corpus, IssueRecord
from support import user_cases
from support.command import epgate, judged

HOSTILE = "<img src=x onerror=alert(1)> | a & b"
NAMES = (HOSTILE, "@octocat #123 `a` \\| *b*", "a\n::error::b\x1b[2J\uffff", "::warning::##[error]##vso[task.complete]")
FILES = ("--junit", "junit.xml", "--markdown", "summary.md")
ON_GITHUB = {"GITHUB_ACTIONS": "true"}
COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])

awkward = st.lists(st.sampled_from([*"a1 .|`\\*_<>&@#[]()~!:-\n\r\t\0\x1b", "www.", "&amp;"]), max_size=12).map("".join)


@pytest.fixture(scope="module")
def red(tmp_path_factory):
    """A real run with every report, in which the cases with awkward names are wrong and one passes."""
    folder = tmp_path_factory.mktemp("red")
    user_cases.case(folder / "cases" / "good")
    for name in NAMES:
        user_cases.case(folder / "cases" / name / name, outputs={"y": user_cases.A})
    files = ("--junit", folder / "junit.xml", "--markdown", folder / "summary.md")
    done = judged("run", folder / "cases", *files, to=folder / "results.json", env=ON_GITHUB)
    assert done.code == 1, done.text
    return folder, done


@pytest.fixture
def results(red):
    return read_results(red[0] / "results.json")


def marks(xml):
    """Each test's name and mark, once the file has proved consistent."""
    root = ElementTree.fromstring(xml)
    for suite in (root, *root):
        for attribute, tag in COUNTED.items():
            assert int(suite.get(attribute)) == len(list(suite.iter(tag)))
    found = {test.get("name"): test[0].tag if len(test) else "passed" for test in root.iter("testcase")}
    assert len(found) == int(root.get("tests"))
    return found


def rendered(report, subject):
    return report.render(view_of(subject))


def inline(text, kind):
    return [child.content for token in GFM.parse(text) for child in token.children or () if child.type == kind]


def with_rows(results, *changes, **whole):
    good = next(row for row in results.results if row.case == "good")
    rows = [replace(good, **{"case": f"c{number}", **change}) for number, change in enumerate(changes)]
    return replace(results, results=rows, **whole)


def many_causes(results, number):
    wrong = next(row for row in results.results if row.regression)
    rows = [replace(wrong, case=f"f{n // 2}/é{n}", detail="é" * 3000) for n in range(number * 2)]
    return replace(results, results=rows, corpus=Corpus("", {row.case: CaseRecord(about=("Sub",)) for row in rows}))


def test_junit_has_one_test_for_each_row_under_its_own_name(red):
    folder, done = red
    found = marks((folder / "junit.xml").read_bytes())
    assert len(found) == len(done.rows)
    for name in NAMES:
        assert [mark for test, mark in found.items() if test.startswith(printable(f"{name}/{name} ["))] == [
            "failure"
        ] * 4
    assert [mark for test, mark in found.items() if test.startswith("good")] == ["passed"] * 4
    assert "repeat: epgate run" in ElementTree.parse(folder / "junit.xml").find(".//failure").text


def test_markdown_has_the_verdict_first_and_names_as_text(red):
    text = (red[0] / "summary.md").read_text()
    assert text.startswith("## epgate: FAILED\n")
    assert not inline(text, "html_inline")
    assert not re.search("[@#<`]", " ".join(inline(text, "text")))
    for name in NAMES:
        assert printable(f"{name}/{name}") in inline(text, "code_inline")
        assert f"<td><code>{html.escape(printable(name))}</code></td>" in GFM.render(text)
    commands = {token.content.strip() for token in GFM.parse(text) if token.info == "sh"}
    assert {row["repeat"] for row in red[1].rows if row["level"] == "none" and "repeat" in row} <= commands


def test_only_our_annotations_are_commands(red):
    done = red[1]
    assert HOSTILE in done.stdout.partition("Regressions")[2]
    assert not re.search(r"##(vso)?\[|\x1b", done.text)
    commands = [line for line in done.text.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == len(NAMES)
    assert all(re.fullmatch("::error title=epgate%3A [^:,]+::wrong: .*%0Arepeat: .*", line) for line in commands)
    assert any(HOSTILE in line.split("::")[2] for line in commands)


def test_report_renders_the_same_again_and_annotates_only_on_github(red):
    done = epgate("report", red[0] / "results.json", *FILES)
    assert done.code == 1
    assert "::error title" not in done.stdout
    for name in FILES[1::2]:
        assert Path(name).read_bytes() == (red[0] / name).read_bytes()


@given(awkward)
@example("a\\|b")
def test_any_text_stays_text_in_a_table_and_in_a_list(text):
    for made in (code(text or "-"), prose(text)):
        for page, opening in ((table_row(["h"]) + table_row(["---"]) + table_row([made]), "td"), (f"- {made}", "li")):
            tokens = GFM.parse(page)
            assert [token.tag for token in tokens if token.nesting == 1 and not token.hidden][-1] == opening
            children = [child for token in tokens if token.type == "inline" for child in token.children][
                opening == "td" :
            ]
            assert {child.type for child in children} <= {"text", "code_inline"}
            assert "".join(child.content for child in children).strip() in (
                printable(text).strip(),
                "" if text else "-",
            )
            assert not any(re.search(r"[@#]|:\w+:|www\.", child.content) for child in children if child.type == "text")


@pytest.mark.parametrize(
    ("change", "whole", "mark", "exit_code"),
    [
        ({"outcome": Outcome.UNSUPPORTED}, {}, "skipped", 0),
        ({"outcome": Outcome.FALLBACK}, {}, "skipped", 0),
        ({"outcome": Outcome.FALLBACK, "regression": True}, {}, "failure", 1),
        ({"outcome": Outcome.CRASH, "expected": True, "known": "k"}, {}, "skipped", 0),
        ({"outcome": Outcome.INVALID, "detail": "\0 unreadable"}, {}, "error", 2),
        ({"known": "k"}, {}, "passed", 0),
        ({"known": "k"}, {"strict": True}, "failure", 1),
        ({}, {"complete": False}, "passed", 2),
        ({}, {"merge_faults": ["shard 2/3 is missing"]}, "passed", 2),
    ],
)
def test_no_report_is_greener_than_the_exit_code(results, change, whole, mark, exit_code):
    subject = with_rows(results, {}, change, **whole)
    assert subject.exit_code() == exit_code
    found = marks(rendered(junit, subject))
    assert [each for name, each in found.items() if name.startswith("c1 ")] == [mark]
    assert ("failure" in found.values(), "error" in found.values()) == (exit_code == 1, exit_code == 2)
    assert ("::error" in rendered(annotations, subject)) == (exit_code != 0)
    assert f"**Exit {exit_code}:**" in rendered(markdown, subject)


@pytest.mark.parametrize("rows", [(), ({"outcome": Outcome.UNSUPPORTED},)])
def test_a_run_of_nothing_is_an_error(results, rows):
    assert "error" in marks(rendered(junit, with_rows(results, *rows))).values()
    assert "Could not judge" in rendered(markdown, with_rows(results, *rows))


def test_names_that_read_alike_stay_apart(results):
    assert len(marks(rendered(junit, with_rows(results, {"case": "a\n"}, {"case": "a\\n"})))) == 2


@pytest.mark.parametrize(("limit", "value", "listed"), [("MOST_TESTS", 20, 16), ("MOST_BYTES", 2500, 0)])
def test_junit_folds_the_passes_first_when_it_is_too_large(results, monkeypatch, limit, value, listed):
    monkeypatch.setattr(junit, limit, value)
    text = rendered(junit, replace(results, results=results.results + with_rows(results, *[{}] * 50).results))
    found = marks(text)
    assert len(found) <= junit.MOST_TESTS
    assert len(text.encode()) <= junit.MOST_BYTES
    assert sum("folded" not in name for name in found) == listed
    assert set(found.values()) == {"passed", "failure"}


def test_markdown_is_cut_between_entries_and_says_so(results):
    subject = many_causes(results, 300)
    known = with_rows(results, *({"outcome": Outcome.WRONG, "expected": True, "known": f"k{n}"} for n in range(500)))
    issues = {f"k{n}": IssueRecord("why " * 100) for n in range(500)}
    text = rendered(markdown, replace(subject, results=subject.results + known.results, known_issues=issues))
    assert 55_000 < len(text.encode()) < 65_536
    shown = text.count("\n#### ")
    assert f"Cut to fit: {300 - shown} of 300 findings" in " ".join(inline(text, "text"))
    assert sum(token.type == "fence" for token in GFM.parse(text)) == shown * 2 + 1
    assert re.search(r"</details>\n\n\*Cut to fit: \d+ of 500 issues", text)
    assert "### Cases really run" in text


def test_annotations_count_what_does_not_fit_in_a_step(results):
    lines = rendered(annotations, many_causes(results, 25)).splitlines()
    assert len(lines) == 10
    assert lines[-1].startswith("::error title=epgate%3A and 16 more errors::")
    escaped = rendered(
        annotations, with_rows(results, {"outcome": Outcome.WRONG, "regression": True, "detail": "%0A\nb"})
    )
    assert escaped.endswith("%0A%250A%0Ab\n")


def test_the_last_screen_groups_many_regressions_and_names_the_next_command(results):
    lines = [line.text for line in last_screen(view_of(many_causes(results, 25)))]
    assert lines[0] == "Regressions, by 25 likely causes"
    assert len(lines) < 65
    assert any("and 15 more causes" in line for line in lines)
    assert lines[-2].startswith("To find the cause: epgate explain ")
    assert "--level" not in lines[-2]


def test_in_a_comparison_only_what_is_broken_or_not_proven_fails(results):
    Path("picks.md").write_text("- #999999\n")
    good, wrong = {}, {"outcome": Outcome.WRONG, "regression": True, "detail": "off"}
    for side, rows in (("base", (good, wrong, wrong, good)), ("new", (wrong, wrong, good, good))):
        write_results(Path(f"{side}.json"), with_rows(results, *rows))
    done = epgate("compare", "base.json", "new.json", "--picks", "picks.md", *FILES, env=ON_GITHUB)
    assert done.code == 1
    assert done.stdout.count("::error ") == 1
    assert list(marks(Path("junit.xml").read_bytes()).values()) == ["skipped", "failure", "skipped", "passed", "passed"]
    titles = re.findall("^### (.*)", Path("summary.md").read_text(), re.MULTILINE)
    assert titles[0] == "Broken"
    assert {"Picks: 1 no-coverage", "Fixed", "Still broken", "Cases really run"} <= set(titles)

    done = epgate("compare", "new.json", "new.json", "--picks", "picks.md", "--require-proven", *FILES, env=ON_GITHUB)
    assert done.code == 1
    assert "::error title=epgate%3A pick #999999::no-coverage" in done.stdout
    assert [name for name, mark in marks(Path("junit.xml").read_bytes()).items() if mark == "failure"] == [
        "pick #999999"
    ]


def test_markdown_shows_the_times_of_a_comparison(results):
    timed = with_rows(results, {"check": "speed", "detail": "1.02x the base's time"})
    comparison = Comparison("old", timed.builds[0].build, timed, [], [], 1, [], [], False, [])
    assert "| `c0` | none | 1.02x the base's time |" in rendered(markdown, comparison).partition("### Speed")[2]


@pytest.mark.parametrize("damage", ["truncated", "newer"])
def test_a_damaged_results_file_gets_a_clear_message(red, damage):
    text = (red[0] / "results.json").read_text()
    Path("r.json").write_text(text[: len(text) // 2] if damage == "truncated" else json.dumps({"format": 99}))
    done = epgate("report", "r.json", *FILES)
    assert done.code == 2
    assert re.search(
        "r.json: .*" + ("is not valid JSON" if damage == "truncated" else "format 99.*upgrade"), done.stderr
    )
    assert not Path("junit.xml").exists()
