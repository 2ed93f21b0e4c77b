"""What a hunt is aimed at, and what it holds against a base or an earlier hunt."""

import json
from pathlib import Path

import pytest

from epgate.cases.index import read_index
from epgate.common import bundled
from epgate.engine.request import Request
from epgate.hunting.plan import chosen_origins
from support.command import epgate, judged


def hunt(*arguments, out="found"):
    done = epgate("hunt", *arguments, "-n", 1, "--out", out)
    done.data = json.loads(Path(out, "hunt.json").read_text())
    return done


def test_an_op_or_an_optimizer_chooses_the_recipes():
    index = read_index(bundled.CORPUS)
    of_op, of_optimizer = (
        chosen_origins(Request(**aim), print) for aim in ({"ops": ["compress"]}, {"optimizers": ["PadFusion"]})
    )
    assert {"Compress" in index.of(name).ops for name in of_op} == {True}
    assert {"Pad_Fusion" in index.of(name).optimizers for name in of_optimizer} == {True}


@pytest.mark.usefixtures("real_grids")
def test_it_finds_a_regression_that_needs_several_values_beyond_32_bits():
    done = hunt("--build", "1.21.0", "--against", "1.20.1", "--op", "Clip", "-k", "int64", "--graphs", 12)
    assert (done.code, ("Clip", "wrong") in [(f["op"], f["outcome"]) for f in done.data["findings"]]) == (1, True)


def test_a_finding_is_new_once_however_many_hunts_lie_between():
    arguments = ["--build", "1.20.0", "--against", "1.19.2", "-k", "layernorm/skip-simplified", "--graphs", 24]
    first = hunt(*arguments)
    assert first.code == 1
    between = hunt("--build", "1.19.2", "--against", "1.19.2", "-k", "gelu/", "--graphs", 1, "--earlier", "found")
    assert (between.code, between.data["findings"]) == (0, [])
    again = hunt(*arguments, "--earlier", "found/hunt.json", out="again")
    assert again.code == 0
    assert [(f["name"], f["earlier"]) for f in again.data["findings"]] == [
        (f["name"], True) for f in first.data["findings"]
    ]


def test_wrong_values_where_the_base_raised_are_a_finding():
    done = hunt("--build", "1.20.0", "--against", "1.16.1", "-k", "layernorm/skip-simplified-bias", "--graphs", 24)
    changes = judged("compare", "1.16.1", "1.20.0", "found", "-n", 0).data["changes"]
    assert (done.code, {(c["change"], c["base"] == "pass") for c in changes}) == (1, {("broken", False)})


@pytest.mark.usefixtures("real_grids")
def test_drift_is_a_finding_only_when_identity_is_required():
    arguments = ["--build", "1.24.3", "--against", "1.24.2", "--optimizer", "DQMatMulNBitsFusion", "--graphs", 12]
    assert hunt(*arguments, out="lenient").code == 0
    done = hunt(*arguments, "--require-identical")
    assert (done.code, {f["outcome"] for f in done.data["findings"]}) == (1, {"pass"})
    compared = judged("compare", "1.24.2", "1.24.3", "found", "--require-identical", "-n", 0)
    assert {row["case"] for row in compared.data["drift"]} == {f"new/{f['name']}" for f in done.data["findings"]}


def test_identity_is_not_shown_by_graphs_that_the_base_cannot_run():
    done = hunt(
        "--build",
        "1.20.0",
        "--against",
        "1.16.1",
        "--require-identical",
        "-k",
        "gelu/image-op-tanh-between-transposes",
        "--graphs",
        4,
    )
    assert (done.code, done.data["really_ran"]) == (2, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--require-identical"], "needs a base"),
        (["--op", "Gelo"], "Did you mean Gelu"),
        (["--earlier", "other.json"], "other.json: is no summary of a hunt"),
        (["--earlier", "."], "hunt.json"),
    ],
)
def test_a_bad_aim_or_earlier_hunt_is_exit_2(arguments, message):
    Path("other.json").write_text('{"format": 1}')
    done = epgate("hunt", *arguments)
    assert (done.code, message in done.stderr) == (2, True), done.text
