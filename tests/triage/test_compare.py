"""`epgate compare`."""

import json
from pathlib import Path

import pytest

from epgate.common.vocabulary import Outcome
from epgate.results.schema import Row
from epgate.triage.compare.worse import change_between
from support.command import epgate, judged

SKIP = ("layernorm", "-k", "layernorm/skip-")


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        ("pass", [None, "broken", "broken", "broken", "broken", "broken"]),
        ("wrong", ["fixed", "still-broken", "still-broken", "broken", "still-broken", "still-broken"]),
        ("error", ["fixed", "broken", "still-broken", "broken", "still-broken", "still-broken"]),
        ("crash", ["fixed", "broken", "still-broken", "still-broken", "still-broken", "still-broken"]),
        ("fallback", ["newly-supported", "broken", "broken", "broken", None, "broken"]),
        ("unsupported", ["newly-supported", "broken", "still-broken", "broken", None, None]),
    ],
)
def test_the_table_of_changes(base, changes):
    def row(outcome):
        return Row("case", "/case", "build", "outputs", None, Outcome(outcome), False, "")

    candidates = ["pass", "wrong", "error", "crash", "fallback", "unsupported"]
    assert [change_between(row(base), row(candidate)) for candidate in candidates] == changes


def changed(done, kind):
    return {(row["case"], row["level"]) for row in done.data["changes"] if row["change"] == kind}


def test_a_patch_release_is_told_from_its_predecessor():
    forward, back = judged("compare", "1.20.0", "1.20.1", *SKIP), judged("compare", "1.20.1", "1.20.0", *SKIP)
    assert (forward.code, back.code) == (0, 1)
    assert changed(forward, "fixed") == changed(back, "broken")
    assert ("layernorm/skip-simplified-bias", "none") in changed(back, "broken")
    assert back.stdout.startswith("Broken: ")
    assert len({row["finding"] for row in back.data["changes"] if row["change"] == "broken"}) == 3


def test_variants_of_a_bug_that_nobody_knows_read_as_one_finding():
    epgate("corpus", "build", "layernorm", "--corpus", "copy")
    Path("copy/known-issues/layernorm.toml").unlink()
    done = judged("compare", "1.20.1", "1.20.0", "copy", "-k", "layernorm/skip- and fp16-constant and not simplified")
    assert "Broken: 8 cases, 1 finding" in done.stdout
    assert "Missing Input" in done.stdout


def test_only_an_accepted_change_with_a_reason_passes():
    entry = '[[issue]]\nreason = "{}"\ncases = "layernorm/skip-simplified-bias"\noutcome = "wrong"\n'
    arguments = ["compare", "1.20.1", "1.20.0", "layernorm/skip-simplified-bias", "--accept", "accept.toml"]
    Path("accept.toml").write_text(entry.format(""))
    assert epgate(*arguments).code == 1
    Path("accept.toml").write_text(entry.format("Intended."))
    done = judged(*arguments)
    assert done.code == 0
    assert all(row["change"] == "broken" and row["accepted"] for row in done.data["changes"])
    assert epgate(*arguments, "layernorm/skip-gamma-fp16").code == 1


def test_a_stored_run_serves_as_a_side_unless_it_is_damaged():
    judged("run", *SKIP, "--build", "1.20.1", to="base.json")
    assert epgate("compare", "base.json", "1.20.0", "layernorm/skip-gamma").code == 0
    assert epgate("compare", "base.json", "1.20.0", "layernorm/skip-gamma-fp16").code == 1
    text = Path("base.json").read_text()
    data = json.loads(text)
    for content, message in (
        (text[:-40], "is not valid JSON"),
        (json.dumps({**data, "format": 99}), "upgrade epgate"),
        (text.replace('"version":"1.20.1"', '"version":"main"'), "'main' is not a version"),
        (json.dumps({**data, "complete": False}), "incomplete"),
        (json.dumps({**data, "results": data["results"][4:]}), "the candidate has no result"),
    ):
        Path("other.json").write_text(content)
        done = epgate("compare", "base.json", "other.json")
        assert done.code == 2
        assert message in done.text


def test_an_unreadable_case_or_a_range_cannot_be_compared(brought):
    assert epgate("compare", "1.20.0", "1.20.1", brought / "invalid/empty-model", brought / "passes/plain").code == 2
    assert "is a range" in epgate("compare", "1.20.0..1.20.1", "1.20.1").stderr


def test_a_stored_side_is_not_overwritten_and_one_build_on_both_sides_is_pointed_out(brought):
    judged("run", brought / "passes/plain", to="base.json")
    stored = Path("base.json").read_bytes()
    arguments = ["compare", "base.json", "cpu", brought / "passes/plain"]
    assert epgate(*arguments, "--json", "./base.json").code == 2
    assert Path("base.json").read_bytes() == stored
    assert "both sides are the same build" in epgate(*arguments).stdout


def test_two_stored_runs_are_compared_in_the_checks_of_a_users_own_suite_too(brought):
    data = judged("run", brought / "passes/plain").data
    for name, outcome in (("base.json", "pass"), ("candidate.json", "wrong")):
        own = {**data["results"][0], "check": "test_finite", "outcome": outcome}
        Path(name).write_text(json.dumps({**data, "results": [*data["results"], own]}))
    done = judged("compare", "base.json", "candidate.json")
    assert (done.code, [row["check"] for row in done.data["changes"]]) == (1, ["test_finite"])
    assert epgate("compare", "base.json", "candidate.json", "--check", "outputs").code == 0
