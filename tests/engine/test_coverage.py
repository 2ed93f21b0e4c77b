"""`epgate coverage`, and the selection of cases by `--op` and `--optimizer`."""

from pathlib import Path

import numpy as np
import pytest

from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import A, B, case

FOLDED = "g (float[2,3] a) => (float[2,3] y) <float c = {-2}> { k = Abs(c)  y = Mul(a, k) }"
BRANCHES = """g (bool c, float[2,3] a) => (float[2,3] y) {
    y = If(c) <then_branch = t () => (float[2,3] p) { p = Neg(a) }, else_branch = e () => (float[2,3] q) { q = Sin(a) }>
}"""
FUSED = "g (float[2,3] a, float[3,2] w, float[2] b) => (float[2,2] y) { p = MatMul(a, w)  y = Add(p, b) }"


def ran(done):
    return {(row["op"], row["type"]): (row["cases"], row["passed"]) for row in done.data["kernels"] if row["cases"]}


def fused(folder):
    return case(folder, FUSED, {"a": A, "w": B.T, "b": A[0, :2]}, {"y": A @ B.T + A[0, :2]})


def test_a_kernel_counts_the_cases_that_ran_it_and_those_that_passed():
    case(Path("cases/right"))
    case(Path("cases/wrong"), outputs={"y": A + B})
    done = judged("coverage", "cases", "--markdown", "page.md", "--html", "page.html")
    assert done.code == 0
    assert ran(done) == {("Sub", "float"): (["right", "wrong"], 1)}
    assert {
        "domain": "ai.onnx",
        "op": "Sub",
        "versions": "14+",
        "type": "int64",
        "cases": [],
        "passed": 0,
    }.items() <= next(
        row for row in done.data["kernels"] if (row["op"], row["versions"], row["type"]) == ("Sub", "14+", "int64")
    ).items()
    assert "finds regressions in 1 case" in done.stdout
    assert all("GridSample" in Path(page).read_text() for page in ("page.md", "page.html"))


def test_a_branch_that_was_not_taken_ran_nothing():
    case(Path("branches"), BRANCHES, {"c": np.array(True), "a": A}, {"y": -A})
    assert {op for op, _ in ran(judged("coverage", "branches"))} == {"If", "Neg"}


def test_a_fusion_counts_for_its_optimizer_and_for_the_kernel_that_it_makes():
    fused(Path("linear"))
    done = judged("coverage", "linear")
    assert ("Gemm", "float") in ran(done)
    assert {row["name"]: row["passed"] for row in done.data["optimizers"] if row["cases"]} == {"MatMulAddFusion": 1}


def test_a_session_that_fails_has_run_no_kernel():
    case(Path("plain"))
    python = faulty_python(Path("build").absolute(), after_run="raise RuntimeError('broken')")
    assert ran(judged("coverage", "plain", "--build", python)) == {}


@pytest.mark.parametrize(
    ("option", "name", "selected"),
    [
        ("--op", "Abs", {"folded"}),
        ("--op", "gemm", {"linear"}),
        ("--op", "Sub,Abs", {"plain", "folded"}),
        ("--optimizer", "MatMulAddFusion", {"linear"}),
    ],
)
def test_a_users_cases_are_selected_by_what_they_hold_execute_or_have_rewritten(option, name, selected):
    case(Path("cases/plain"))
    case(Path("cases/folded"), FOLDED, {"a": A}, {"y": 2 * A})
    fused(Path("cases/linear"))
    assert {row["case"] for row in judged("run", "cases", option, name).rows} == selected


@pytest.mark.parametrize(
    ("option", "name", "message"),
    [
        ("--op", "GridSampel", "Did you mean"),
        ("--op", "GridSample", "none of these cases holds or executes"),
        ("--optimizer", "AttentionFusion", "none of these cases is changed by"),
    ],
)
def test_a_name_that_selects_nothing_is_refused_beside_one_that_does(option, name, message):
    case(Path("plain"))
    done = epgate("run", "plain", "--op", "Sub", option, name)
    assert done.code == 2
    assert message in done.stderr


def test_a_build_that_has_lost_an_optimizer_fails_the_cases_of_that_optimizer():
    python = faulty_python(Path("build").absolute(), at_load="more['disabled_optimizers'] = ['BiasGeluFusion']")
    done = judged("run", "--optimizer", "BiasGeluFusion", "--check", "rewrites", "--build", python)
    assert done.code == 1
    assert any("BiasGelu" in row["detail"] for row in done.rows if row.get("regression"))
