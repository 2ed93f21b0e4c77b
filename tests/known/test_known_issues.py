"""What a known issue covers, and how `known update` writes them."""

import shutil
from pathlib import Path

import pytest

from epgate.common.errors import FileError
from epgate.common.vocabulary import Level, Outcome
from epgate.known.file import read_issues
from epgate.known.issue import Platform
from epgate.known.matching import KnownIssues
from epgate.results.schema import BuildRecord, Row
from support.command import ROOT, epgate, judged

ENTRY = """
[[issue]]
id = "bug"
reason = "It drops the bias, naïvely."
cases = ["gemm/bias-*", "odd [1]"]
outcome = "error"
versions = ">=1.20.0"
levels = ["extended", "all"]
cpu = ["avx2", "!avx512_vnni"]
message = "Missing Input"
"""


def issues_in(content):
    Path("known.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_issues(Path("known.toml"))


def assess(text=ENTRY, version="1.20.0", cpu=("avx2",), lane="cpu", corpus=None, **changes):
    fields = {"case": "gemm/bias-1", "path": "/x/y", "build": "b", "check": "outputs", "level": Level.ALL}
    row = Row(**{**fields, "outcome": Outcome.ERROR, "expected": False, "detail": "Missing Input: b", **changes})
    return KnownIssues(issues_in(text)).assess([row], corpus, Platform.of(BuildRecord("b", lane, version), cpu))[0]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        *({"version": version} for version in ("1.20.0.dev5", "1.20", "1.33.0+cpu")),
        {"case": "odd [1]"},
        {"check": "rewrites"},
        {"case": "bias-1", "path": "/home/gemm/bias-1"},
    ],
)
def test_the_described_failure_is_covered(changes):
    row = assess(**changes)
    assert (row.expected, row.regression, row.known) == (True, False, "bug")


@pytest.mark.parametrize(
    "changes",
    [
        {"outcome": Outcome.CRASH},
        {"level": Level.NONE},
        {"detail": "another error"},
        {"check": "rewrites", "outcome": Outcome.WRONG, "text": ENTRY.replace('"error"', '"wrong"')},
        {"case": "odd 1"},
        {"case": "conv", "path": "/home/gemm/bias-study/cases/conv"},
        {"version": "1.19.2"},
        {"lane": "openvino"},
        {"cpu": ()},
        {"cpu": ("avx2", "avx512_vnni")},
        {"text": ENTRY.replace("It drops the bias, naïvely.", " TODO: why? ")},
    ],
)
def test_a_different_failure_is_a_new_failure(changes):
    row = assess(**changes)
    assert (row.expected, row.regression) == (False, True)


def test_a_pass_is_stale_unless_the_failure_is_intermittent():
    assert assess(outcome=Outcome.PASS).is_stale
    assert not assess(ENTRY + "intermittent = true", outcome=Outcome.PASS).is_stale
    assert assess(ENTRY + "intermittent = true").expected


def test_a_missing_kernel_needs_an_entry_unless_the_model_is_too_new():
    assert assess(outcome=Outcome.UNSUPPORTED, corpus="/corpus").regression
    assert not assess(outcome=Outcome.UNSUPPORTED, corpus="/corpus", too_new=True).regression
    assert assess(outcome=Outcome.UNSUPPORTED).regression
    assert assess(outcome=Outcome.FALLBACK).regression


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("levels", "level", "unknown key 'level'. Did you mean levels?"),
        ('"error"', '"pass"', "cannot be pass"),
        ('"all"', '"most"', "levels"),
        (">=1.20.0", "newer", "not a range"),
        ('"avx2"', '"avx-2"', "Did you mean avx2?"),
        ("[[issue]]", "[[issue]", "not valid TOML"),
        ("message", 'Outcome = "crash"\nmessage', "'outcome' twice"),
        ("message", "[[Issue]]\nmessage", "one spelling"),
        ("[[issue]]", "[[issues]]", "must begin with [[issue]]"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(old, new, cause):
    with pytest.raises(FileError) as raised:
        issues_in(ENTRY.replace(old, new))
    assert str(raised.value).startswith("known.toml: ")
    assert cause in str(raised.value)


def test_an_update_needs_a_reason_before_the_gate_accepts_it(brought):
    run = ["run", brought / "fails/wrong-one-value", "--build", "1.20.1"]
    file = Path("known-issues.toml")
    file.write_text("# My own words.\n")
    judged(*run)
    assert "write its reason" in epgate("known", "update", "results.json").stdout
    refused = judged(*run)
    assert refused.code == 1
    assert "needs a reason" in refused.stdout
    assert "nothing to add" in epgate("known", "update", "results.json").stdout

    file.write_text(file.read_text().replace('reason = ""', 'reason = "The golden is off on purpose."'))
    accepted = judged(*run, "--strict")
    assert accepted.code == 0
    assert all(row["expected"] for row in accepted.rows)
    assert file.read_text().startswith("# My own words.\n")
    assert "The golden is off on purpose." in epgate("known", "list", "-k", "purpose").stdout


def test_the_list_is_narrowed_by_release_and_by_lane():
    def ids(build):
        return epgate("known", "list", "--build", build).stdout.splitlines()

    assert "skip-simplified-drops-bias" in set(ids("1.20.0")) - set(ids("1.20.1"))
    assert "qnn-fp16" in set(ids("qnn")) - set(ids("1.32.0"))


def test_a_fixed_issue_fails_only_under_strict_and_an_update_closes_its_range():
    shutil.copytree(ROOT / "corpus/layernorm/skip-simplified-bias", "mine")
    file = Path("known-issues.toml")
    file.write_text('[[issue]] # why\nreason = "No bias."\ncases = "mine"\noutcome = "wrong"\nversions = ">=1.16.2"\n')
    run = ["run", "mine", "--build", "1.20.0..1.20.1"]
    lenient = judged(*run)
    assert lenient.code == 0
    assert "no longer fail" in lenient.stdout
    assert epgate(*run, "--strict").code == 1
    epgate("known", "update", "results.json")
    assert "[[issue]] # why\n" in file.read_text()
    assert 'versions = ">=1.16.2, <1.20.1"' in file.read_text()
    assert epgate(*run, "--strict").code == 0


def test_an_update_covers_a_missing_kernel_with_its_range():
    shutil.copytree(ROOT / "corpus/layernorm/skip-simplified", "corpus/norm/simplified")
    shutil.copytree(ROOT / "corpus/layernorm/skip-beta", "corpus/norm/plain")
    shutil.copy(ROOT / "corpus/epgate-corpus.json", "corpus")
    run = ["run", "corpus", "--build", "1.15.0", "--build", "1.20.0", "--strict"]
    assert judged(*run).code == 1
    epgate("known", "update", "results.json")
    assert 'versions = ">=1.15.0, <1.20.0"' in Path("corpus/known-issues/norm.toml").read_text()
    assert epgate(*run).code == 0


def test_an_update_keeps_a_file_as_it_was_written_or_leaves_it_alone(brought):
    judged("run", brought / "fails/wrong-one-value")
    file = Path("known-issues.toml")
    before = ENTRY.lstrip().replace("[[issue]]", "[[Issue]]").replace("\n", "\r\n").encode()
    file.write_bytes(before)
    file.chmod(0o600)
    assert epgate("known", "update", "results.json").code == 0
    assert [issue.id for issue in read_issues(file)] == ["bug", "wrong-one-value-wrong"]
    assert file.read_bytes().startswith(before)
    assert file.stat().st_mode & 0o777 == 0o600

    for closed in (ENTRY.replace("[[issue]]", "[issue]"), 'issue = [{cases = "a", outcome = "wrong"}]'):
        file.write_text(closed)
        refused = epgate("known", "update", "results.json")
        assert (refused.code, file.read_text()) == (2, closed)
        assert "begins with [[issue]]" in refused.stderr


def test_a_run_of_some_of_an_entrys_cases_does_not_close_it(brought):
    shutil.copytree(brought / "passes/plain", "corpus/sub/fixed")
    shutil.copytree(brought / "fails/wrong-one-value", "corpus/sub/unfixed")
    shutil.copy(ROOT / "corpus/epgate-corpus.json", "corpus")
    Path("corpus/known-issues").mkdir()
    Path("corpus/known-issues/sub.toml").write_text('[[issue]]\nreason = "Off."\ncases = "sub/*"\noutcome = "wrong"\n')
    judged("run", "corpus/sub/fixed")
    assert "nothing to add or close" in epgate("known", "update", "results.json").stdout
    shutil.rmtree("corpus/sub/unfixed")
    assert "closed sub-1" in epgate("known", "update", "results.json").stdout


def test_an_update_extends_the_entry_that_it_wrote_unless_that_was_edited():
    file, run = Path("corpus/known-issues/norm.toml"), ["run", "corpus", "--build", "1.15.0", "--strict"]
    for name, entries in (("first", 1), ("second", 1), ("third", 2)):
        shutil.copytree(ROOT / "corpus/layernorm/skip-simplified", f"corpus/norm/{name}")
        shutil.copy(ROOT / "corpus/epgate-corpus.json", "corpus")
        if name == "third":
            file.write_text(file.read_text().replace("outcome =", "# ours\noutcome ="))
        judged(*run)
        epgate("known", "update", "results.json")
        assert (file.read_text().count("[[issue]]"), file.read_text().count(f"norm/{name}")) == (entries, 1)
    assert "# ours" in file.read_text()
