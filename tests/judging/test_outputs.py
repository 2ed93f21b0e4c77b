"""What the check `outputs` makes of changed inputs, refused cases, session entries and tolerances by output."""

import json
from pathlib import Path

import numpy as np
import pytest

from support.command import judged
from support.faulty_build import faulty_python
from support.user_cases import A, case, data_set

GATHER = "g (float[2,3] a, int64[1] i) => (float[1,3] y) { y = Gather(a, i) }"


def stating(folder, **metadata):
    (folder / "data.json").write_text(json.dumps(metadata))
    return folder


def refused(*indices):
    folder = case(Path("mine"), GATHER, data=None)
    for number, index in enumerate(indices):
        data_set(folder / f"test_data_set_{number}", {"a": A, "i": np.array([index])}, {})
    return stating(folder, refused=True)


@pytest.mark.parametrize(
    ("graph", "inputs", "write"),
    [
        ("g (float[2,3] a) => (float[2,3] y) { y = Neg(a) }", {"a": A}, "feeds['a'][1, 2] = 0"),
        (
            "g (seq(float[3]) a) => (float[2,3] y) { s = ConcatFromSequence<axis=0, new_axis=1>(a) y = Neg(s) }",
            {"a": list(A)},
            "feeds['a'][1][0] = 0",
        ),
    ],
)
def test_a_runtime_that_writes_to_an_input_is_wrong(graph, inputs, write, tmp_path):
    python = faulty_python(tmp_path / "build", after_run=write)
    done = judged("run", case(Path("mine"), graph, inputs, {"y": -A}), "--build", python)
    assert (done.code, {row["failure"]["kind"] for row in done.rows}) == (1, {"inputs"})
    assert "changed its input 'a'" in done.text


def test_a_clean_error_is_the_pass_of_a_refused_case():
    assert judged("run", refused(7, -9), case(Path("valid"))).outcomes("mine") == ["pass"] * 4


def test_an_answer_to_any_data_set_of_a_refused_case_is_wrong_without_the_optimizer():
    done = judged("run", refused(7, 1))
    assert (done.code, done.outcomes()) == (1, ["wrong", "pass", "pass", "pass"])
    assert done.rows[0]["failure"]["data_set"] == "test_data_set_1"


def test_a_crash_after_a_clean_error_fails_a_refused_case(tmp_path):
    python = faulty_python(tmp_path / "build", after_run="os.abort()")
    assert judged("run", refused(7, 1), "--build", python).outcomes() == ["crash"] * 4


def test_a_missing_kernel_is_no_refusal():
    folder = case(Path("mine"), "g (float[2,3] a) => (float[2,3] y) { y = NoSuchOp(a) }", {"a": A}, {})
    assert set(judged("run", stating(folder, refused=True)).outcomes()) == {"unsupported"}


def test_a_case_brings_its_own_session_entries():
    folder = case(Path("mine"))
    assert judged("run", folder, "--level=none").outcomes() == ["pass"]
    stating(folder, session={"session.load_model_format": "ORT"})
    assert judged("run", folder, "--level=none").outcomes() == ["error"]


def test_each_output_is_judged_by_its_own_tolerance():
    graph = "g (float[2,3] a) => (float[2,3] y, float[2,3] z) { y = Neg(a) z = Abs(a) }"
    folder = case(Path("mine"), graph, {"a": A}, {"y": 0.05 - A, "z": 0.05 + A})
    done = judged("run", stating(folder, tolerances={"y": {"atol": 0.1}}), "--level=all")
    assert [each["output"] for each in done.rows[0]["failure"]["mismatches"]] == ["z"]
