"""A known issue covers the failure that is recorded for it, and no other."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from epgate.common import bundled
from epgate.common.vocabulary import Outcome
from epgate.known.file import load_issues
from epgate.runtime.failure import Kind, Mismatch, Signature, Stage
from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import case

X = np.arange(1, 201, dtype=np.float32)
TWO_OUTPUTS = "g (float[200] x) => (float[200] y, float[200] z) { y = Neg(x) z = Abs(x) }"
ISSUES = Path("known-issues.toml")
RUN = ("run", "cases", "--level=all")


def slightly_wrong(folder="cases/two"):
    """Writes a case in which 4 values of `y` are off by 1."""
    case(Path(folder), TWO_OUTPUTS, {"x": X}, {"y": -X + (X < 5), "z": X})


def record(*options):
    assert judged(*RUN, *options).code == 1
    assert epgate("known", "update", "results.json").code == 0
    ISSUES.write_text(ISSUES.read_text().replace('reason = ""', 'reason = "It is a little off."'))


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("outputs[0][:5] *= 1 + 2e-3", 0),
        ("outputs[1] = 0 * outputs[1]", 1),
        ("outputs[0] = outputs[0][None]", 1),
        ("outputs[0] += 1", 1),
        ("outputs[0][0] += 100", 1),
        ("outputs[0][0] = np.nan", 1),
        ("raise RuntimeError('no')", 1),
    ],
    ids=["rounding", "another output", "another shape", "more values", "larger error", "NaN", "an error"],
)
def test_only_the_recorded_failure_is_covered(fault, code, tmp_path):
    slightly_wrong()
    record()
    assert epgate(*RUN, "--build", faulty_python(tmp_path / "build", after_run=fault)).code == code


def test_a_drafted_entry_names_just_the_cases_that_were_seen():
    slightly_wrong()
    record()
    assert epgate(*RUN).code == 0
    slightly_wrong("cases/fp16/two")
    assert {row["case"] for row in judged(*RUN).rows if row.get("regression")} == {"fp16/two"}


def test_an_entry_with_no_signature_still_covers_its_case_until_an_update_records_one(tmp_path):
    slightly_wrong()
    ISSUES.write_text('[[issue]]\nid = "old"\nreason = "Off."\ncases = ["two"]\noutcome = "wrong"\n')
    garbage = faulty_python(tmp_path / "build", after_run="outputs[1] = 0 * outputs[1]")
    done = judged(*RUN)
    assert (done.code, "no signature" in done.stdout, epgate(*RUN, "--build", garbage).code) == (0, True, 0)
    before = ISSUES.read_text()
    assert "recorded 1 case for old" in epgate("known", "update", "results.json").stdout
    assert (ISSUES.read_text(), "no signature" in epgate(*RUN).stdout) == (before, False)
    worse = judged(*RUN, "--build", garbage)
    assert (worse.code, "covers another failure" in worse.stdout) == (1, True)
    assert epgate("known", "update", "results.json", "--rerecord").code == 0
    assert (ISSUES.read_text(), epgate(*RUN, "--build", garbage).code) == (before, 0)


def test_a_record_holds_in_another_checkout(tmp_path, monkeypatch):
    Path("one").mkdir()
    monkeypatch.chdir("one")
    slightly_wrong()
    record()
    monkeypatch.chdir(shutil.copytree(tmp_path / "one", tmp_path / "other"))
    assert [(row["expected"], "unsigned" in row) for row in judged(*RUN).rows] == [(True, False)]


def test_an_entry_whose_record_is_lost_or_damaged_covers_nothing():
    slightly_wrong()
    record()
    Path("known-issues.record.json").write_text("{")
    done = epgate(*RUN)
    assert (done.code, "known-issues.record.json" in done.stderr) == (2, True)
    Path("known-issues.record.json").unlink()
    assert epgate(*RUN).code == 1


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("outputs[0][:] = np.nan", 0),
        ("os.abort()", 0),
        ("raise RuntimeError('bad_alloc')", 0),
        ("outputs[1] = 0 * outputs[1]", 1),
        ("outputs[0] = outputs[0][None]", 1),
        ("import time; time.sleep(60)", 1),
    ],
)
def test_a_fault_of_memory_may_vary_but_covers_no_other_kind(fault, code, tmp_path):
    slightly_wrong()
    ISSUES.write_text('[[issue]]\nreason = "Freed."\ncases = ["two"]\noutcome = "wrong"\nvaries = "memory"\n')
    judged(*RUN)
    epgate("known", "update", "results.json")
    assert epgate(*RUN, "--timeout=2", "--build", faulty_python(tmp_path / "build", after_run=fault)).code == code


def test_a_selector_groups_the_recorded_cases_and_excuses_no_other():
    slightly_wrong()
    ISSUES.write_text('[[issue]]\nid = "neg"\nreason = "Off."\nops = ["Neg"]\ntypes = ["float32"]\noutcome = "wrong"\n')
    before = ISSUES.read_text()
    assert judged(*RUN).code == 1
    epgate("known", "update", "results.json")
    assert (ISSUES.read_text(), epgate(*RUN).code) == (before, 0)
    slightly_wrong("cases/third")
    assert {row["case"] for row in judged(*RUN).rows if row.get("regression")} == {"third"}
    epgate("known", "update", "results.json")
    recorded = json.loads(Path("known-issues.record.json").read_text())["issues"]
    assert [failure["case"] for failure in recorded["neg"]] == ["./cases/third", "./cases/two"]


def test_a_known_failure_of_the_corpus_may_not_turn_to_garbage(tmp_path):
    python = faulty_python(tmp_path / "build", after_run="outputs = [np.full((7, 7), np.nan) for _ in outputs]")
    arguments = ("run", "dds/compress-qlinearmatmul-inner-axis", "--level=all")
    assert (epgate(*arguments).code, epgate(*arguments, "--build", python).code) == (0, 1)


def test_no_bundled_wrong_lacks_a_signature():
    lacking = [
        f"{issue.id}: {pattern}"
        for issue in load_issues([bundled.CORPUS], [])
        for entry in issue.expectations
        if entry.outcome is Outcome.WRONG and not issue.recorded
        for pattern in {*entry.cases} - entry.recorded_patterns
        if not entry.is_selector
    ]
    assert {each.partition(":")[0] for each in lacking} == {"amx-ragged-products"}  # only a CPU with AMX can record it


def test_a_signature_leaves_room_for_another_cpu():
    def of(**numbers):
        return Signature(Kind.VALUES, mismatches=(Mismatch("y", Kind.VALUES, size=1000, **numbers),))

    recorded = of(wrong=100, error=0.5).brief()
    assert recorded.admits(of(wrong=110, error=0.51))
    assert recorded.admits(of(wrong=1, error=0.01))
    assert not recorded.admits(of(wrong=400, error=0.5))
    assert recorded.admits(of(wrong=400, error=50), loosely=True)
    assert not recorded.admits(Signature(Kind.CRASH, Stage.RUN, "SIGSEGV"), loosely=True)
