"""Every text file that we read: as people and editors save it, and past its limits."""

import json
import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from epgate.builds.lane_files import load_lanes
from epgate.cases.metadata import read_metadata
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_text
from epgate.config.project import load_project
from epgate.known.file import read_issues
from epgate.results.file import read_results
from epgate.triage.picks.listing import read_picks
from support.command import ROOT, judged
from support.user_cases import A, case

ROW = {"case": "é", "path": "/a", "build": "b", "check": "outputs", "level": "all", "outcome": "wrong"}
RESULTS = {
    "format": 1,
    "builds": [{"build": "b", "lane": "cpu", "version": "1.20.1"}],
    "results": [{**ROW, "expected": False, "detail": "", "regression": True}],
}
METADATA = {"purpose": "é", "rtol": 0.01, "rewrites": [{"levels": ["all"], "ops": {"Gelu": 1}, "lane": "cpu"}]}
WORDS = (
    "known|lanes|extends|tolerance|rtol|reason|issue|cases|outcome|wrong|levels|all|lane|cpu|rewrites|format|regression"
)


class Kind(NamedTuple):
    read: Any
    text: str
    row_of_the_limits: str


KINDS = {
    "epgate.toml": Kind(
        lambda file: (load_project(file).known, load_lanes(file)),
        'known = "a.toml"\n[lanes.mine]\nextends = "cpu"\ntolerance = {rtol = 0.1, atol = 0.1, reason = "é"}\n',
        "Configuration",
    ),
    "known.toml": Kind(
        read_issues,
        '[[issue]]\nreason = "Why."\ncases = ["é/*"]\noutcome = "wrong"\nlevels = ["all"]\nlane = "cpu"\n',
        "Known issues",
    ),
    "data.json": Kind(read_metadata, json.dumps(METADATA, indent=1, ensure_ascii=False), "`data.json`"),
    "picks.md": Kind(
        lambda path: replace(read_picks(path), titles={}),
        "Picks by René:\n- #90001 all of it\n- PR 90002\nLeft out: #90003\n",
        "Picks",
    ),
    "results.json": Kind(read_results, json.dumps(RESULTS, indent=1, ensure_ascii=False), "Results"),
}
FORMS = {
    "a mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32 with no mark": lambda text: text.encode("utf-32-le"),
    "spaces": lambda text: re.sub(f'"({WORDS})"', r'" \1 "', text).replace("\n", " \t\n ").encode(),
    "capitals": lambda text: re.sub(rf"\b({WORDS})\b", lambda word: word[0].upper(), text).encode(),
}


def read(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return KINDS[name].read(Path(name))


@pytest.mark.parametrize(
    ("name", "form"),  # nobody types a results file
    [(name, form) for name in KINDS for form in FORMS if name != "results.json" or form not in ("spaces", "capitals")],
)
def test_a_file_reads_the_same_however_it_was_saved(name, form):
    assert read(name, FORMS[form](KINDS[name].text)) == read(name, KINDS[name].text)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), max_size=6))
def test_a_short_text_is_never_misread(text):
    Path("short").write_bytes(text.encode())
    assert read_text(Path("short"), MIB) == text
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"):
        Path("short").write_bytes(f"# {text}".encode(encoding))
        assert read_text(Path("short"), MIB) == f"# {text}"


@pytest.mark.parametrize("name", KINDS)
def test_another_encoding_is_named(name):
    text = KINDS[name].text
    line = text.partition("é")[0].count("\n") + 1
    with pytest.raises(FileError, match=f"{name}: line {line} is not UTF-8 text; save the file as UTF-8"):
        read(name, text.encode("cp1252"))
    with pytest.raises(FileError, match="save the file as UTF-8"):
        read(name, text.encode() + text.encode("utf-16-le"))


@pytest.mark.parametrize("name", KINDS)
def test_the_stated_limit_of_size_holds(name):
    table = (ROOT / "docs/cases.md").read_text()
    limit = re.search(rf"^\| {KINDS[name].row_of_the_limits}[^|]*\| ([\d,]+) MiB", table, re.MULTILINE)[1]
    Path(name).touch()
    os.truncate(name, int(limit.replace(",", "")) * 2**20 + 1)
    with pytest.raises(FileError, match=f"{name}: is larger than the limit of {limit} MiB"):
        KINDS[name].read(Path(name))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("data.json", '{"rtol": 0.1, "RTOL": 0.2}', "twice, as 'rtol' and as 'RTOL'"),
        ("data.json", '{"rtol": 0.1, "rtol": 0.2}', "'rtol' twice"),
        ("epgate.toml", 'cases = "a"\nCases = "b"', "'cases' twice"),
        ("epgate.toml", "[tool.epgate]\n[Tool.Epgate]", "[tool.epgate] twice"),
        ("epgate.toml", "[lanes.cpu]\n[lanes.CPU]", "the lane cpu twice"),
        ("epgate.toml", '[lanes.cpu]\nhint = "a"\nHint = "b"', "'hint' twice"),
        ("epgate.toml", 'cases =\xa0"a"', "near 'cases =\\xa0"),
        ("data.json", "[" * 10**6, "nested too deeply"),
        ("results.json", '{"a":' * 10**6, "nested too deeply"),
        ("known.toml", "a = " + "[" * 10**6, "nested too deeply"),
        ("epgate.toml", "a." * 500_000 + "a = 1", "more than 32 dots"),
        ("known.toml", "a = {" + '"a" . ' * 500_000 + "a = 1}", "more than 32 dots"),
        ("known.toml", "a = " + "1" * 10**5, "not valid TOML"),
        ("known.toml", KINDS["known.toml"].text + f'versions = "1{" " * 10**6}."', "limit of 200 characters"),
        ("results.json", json.dumps(RESULTS).replace("1.20.1", "1" * 10**5), "limit of 200 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_ambiguous_or_past_a_limit_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(FileError, match=f"{name}: .*{re.escape(cause)}"):
        read(name, content)


def test_a_pattern_does_not_backtrack():
    (issue,) = read("known.toml", KINDS["known.toml"].text.replace("é/*", "*a" * 100 + "*b"))
    assert not issue.expectations[0].names("a" * 250, "/" + "a" * 250)


def test_a_case_has_one_name_however_its_accents_are_encoded():
    def decomposed(text):
        return unicodedata.normalize("NFD", text)

    case(Path(decomposed("modèles/été")), outputs={"y": A})
    Path("epgate.toml").write_text('cases = "modèles"\ncorpus = false\n', encoding="utf-8")
    entry = '[[issue]]\nreason = "Off."\ncases = "modèles/été"\noutcome = "wrong"\n'
    Path("known-issues.toml").write_text(decomposed(entry), encoding="utf-8")
    done = judged("run", "-k", decomposed("été"))
    assert (done.code, {row["case"] for row in done.rows}) == (0, {"modèles/été"})
