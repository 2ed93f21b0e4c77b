import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import onnx
import pytest

from epgate.cases.case import Case, CaseFolder
from epgate.cases.write import case_files
from epgate.judging.outputs import judge_outputs
from epgate.recipes.build_case import build_case
from epgate.recipes.sketch import sketch
from epgate.recipes.space import edges
from epgate.recipes.space.context import Dice, MoveContext
from epgate.recipes.space.graphs import Space, plain
from epgate.recipes.space.validity import is_defined, suits_16_bits
from epgate.reference.evaluator import Reference
from epgate.reference.rounding.allowance import with_tipped_sums_forgiven
from epgate.reference.size_limit import size_limit
from epgate.runtime.answers import Run
from support.command import EPGATE, ROOT, epgate, judged
from support.faults import accident_prone_python

NONZERO = "dds/nonzero-of-truncated or dds/nonzero-int64"
"""A move makes their input a scalar, for which NonZero has one row too many."""


def hunt(*arguments, out="found", **options):
    done = epgate("hunt", *arguments, "--out", out, **options)
    done.data = json.loads(Path(out, "hunt.json").read_text())
    return done


def test_a_graph_is_valid_and_a_function_of_its_name():
    names = [f"3/{number}{variant}" for number in range(40) for variant in ("", ".1")]
    first, second = Space(), Space()
    graphs = [first.graph(name) for name in names]
    again = [second.graph(name) for name in reversed(names)][::-1]
    assert sum(graph is not None for graph in graphs) > 60
    for graph, twin in zip(graphs, again, strict=True):
        if graph:
            onnx.checker.check_model(graph.built.model, full_check=True)
            assert graph.moves
            one, other = (case_files(g.built.model, g.built.data_sets, g.built.metadata) for g in (graph, twin))
            assert one == other


@pytest.mark.parametrize(
    ("node", "a", "b"),
    [
        ("Div(a, b)", np.array([1]), np.array([0])),
        ("Sqrt(a)", np.float32([-1]), np.float32([0])),
        ("Cast <to = 2> (a)", np.float32([-1]), np.float32([0])),
        ("Clip(a, b)", np.float32([1, 2]), np.float32([0, 3])),
        ("Reshape(a, b)", np.float32([1, 2]), np.array([-2])),
        ("Softplus(a)", np.float16([12]), np.float32(0)),
        ("Mul(a, b)", np.uint8([16]), np.uint8([16])),
        ("Sub(a, b)", np.array(-(2**63)), np.array(1)),
        ("Compress <axis = 1> (a, b)", np.zeros((0, 1), np.float32), np.array([False, True])),
        ("Squeeze(a, b)", np.float32([[1, 2]]), np.zeros(0, np.int64)),
        pytest.param("ReduceMean(a)", np.int32([]), np.float32(0), marks=pytest.mark.filterwarnings("ignore:Mean of")),
        ("AveragePool <kernel_shape = [3], strides = [2], ceil_mode = 1> (a)", np.float32([[[1, 2]]]), np.float32(0)),
        ("MaxPool <kernel_shape = [1], strides = [3], ceil_mode = 1> (a)", np.float32([[[1, 2]]]), np.float32(0)),
        ('Resize <mode = "linear"> (a, "", b)', np.uint8([0, 1]), np.float32([2])),
        ('Resize <mode = "linear"> (a, "", b)', np.float32([0, 1]), np.float32([1.125])),
        ('Resize(a, "", b)', np.zeros(10, np.float32), np.float32([0.7])),
        ("ReduceProd(a)", np.int64([2**40, 2**40]), np.float32(0)),
        ("LpNormalization(a)", np.float32([1e-45]), np.float32(0)),
        ("NonZero(a)", np.float32([1e-9]), np.float32(0)),
        ("ReduceL1(a)", np.int32([2**30, -(2**30)]), np.float32(0)),
        ("MatMul(a, b)", np.int32([2**20, 1]), np.int32([2**20, 1])),
        ("ArgMax(a)", np.float16([1, 1]), np.float32(0)),
    ],
)
def test_what_numpy_forgives_and_the_spec_does_not_is_never_tried(node, a, b):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> g (a, b) => (y) {{ y = {node} }}')
    assert not is_defined(model.graph, [Reference(model).tensors({"a": a, "b": b})])


@pytest.mark.parametrize(
    ("node", "a"),
    [
        ("AveragePool <kernel_shape = [2], strides = [2], ceil_mode = 1> (a)", np.float32([[[1, 2, 3]]])),
        ('MaxPool <kernel_shape = [3], dilations = [2], auto_pad = "SAME_LOWER"> (a)', np.float32([[[1, 2]]])),
        ('Resize <mode = "linear"> (a, "", b)', np.uint8([0, 4])),
        ("Mul(a, a)", np.array(15, np.uint8)),
        ("ReduceL2(a)", np.int32([3, -4])),
        ("MatMul(a, a)", np.int32([3, -4])),
    ],
)
def test_an_edge_that_has_one_answer_is_tried(node, a):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> g (a, b) => (y) {{ y = {node} }}')
    assert is_defined(model.graph, [Reference(model).tensors({"a": a, "b": np.float32([2])})])


@pytest.mark.parametrize(
    "node",
    [
        "Range(a, b, a)",
        "ConstantOfShape(n)",
        "Expand(a, n)",
        "Tile(n, n)",
        "Pad(n, two)",
        "Add(column, row)",
        "MatMul(column, row)",
    ],
)
def test_a_tensor_that_is_too_large_is_refused_before_it_is_made(node):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> g (a, b) => (y) {{ y = {node} }}')
    inputs = {"a": np.array(1), "b": np.array(200), "n": np.array([200]), "two": np.array([0, 200])}
    inputs |= {"column": np.ones((11, 1)), "row": np.ones((1, 11))}
    assert Reference(model).outputs(inputs)["y"].size > 100
    with size_limit(100), pytest.raises(ValueError, match="too large"):
        Reference(model).outputs(inputs)


def test_a_move_to_another_size_is_refused_before_it_makes_a_tensor_that_is_too_large():
    recipe = sketch("cube", "", "y = Abs(x)", {"x": np.ones((2, 2, 2), np.float32)})
    move = edges.size(MoveContext(recipe, recipe.feeds[0], Dice("0"), None))
    values = recipe.vary(move.variation).feeds[0]["x"].size
    with size_limit(values - 1), pytest.raises(ValueError, match="too large"):
        recipe.vary(move.variation)


def test_an_old_prelu_with_a_slope_for_each_channel_is_within_the_size_limit():
    model = onnx.parser.parse_model('<ir_version: 3, opset_import: ["": 6]> g (a, b) => (y) { y = PRelu(a, b) }')
    with size_limit(100):
        y = Reference(model).outputs({"a": -np.ones((1, 2, 3), np.float32), "b": np.float32([2, 4])})["y"]
    assert y.tolist() == [[[-2] * 3, [-4] * 3]]


def test_a_dynamically_quantized_layer_is_tried_although_its_sums_are_too_large_for_float16():
    assert not suits_16_bits(plain("dql/linear-deep").built.values)
    assert suits_16_bits(plain("fusion/div-mul").built.values)


@pytest.mark.parametrize(("source", "error", "is_forgiven"), [("r", 36, True), ("r", 9000, False), ("x", 36, False)])
def test_a_16_bit_lane_may_tip_a_level_only_of_what_it_computed(source, error, is_forgiven):
    nodes = f"r = Tanh(x)  q, scale, zero = DynamicQuantizeLinear({source})  y = MatMulInteger(q, w)"
    built = build_case(sketch("sums", "", nodes, {"x": [[-1.0, 2.0]]}, w=np.uint8([[36], [99]])))
    case = Case(CaseFolder("sums", Path()), Path(), built.model, built.data_sets, built.metadata)
    run = Run(outputs=with_tipped_sums_forgiven(case, [[each.goldens["y"] + error] for each in case.data_sets]))
    assert (judge_outputs(run, case).outcome == "pass") == is_forgiven


def test_against_a_base_it_finds_a_regression_with_no_corpus_and_writes_it_as_a_case(tmp_path):
    for folder in ("src", "suites"):
        shutil.copytree(ROOT / folder, tmp_path / "bare" / folder, ignore=shutil.ignore_patterns("__pycache__"))
    arguments = ["--build", "1.20.0", "--against", "1.19.2", "-k", "layernorm/skip and not fp16", "--graphs", "150"]
    done = hunt(*arguments, env={"PYTHONPATH": str(tmp_path / "bare" / "src")})
    assert done.code == 1
    assert any("Skip" in finding["op"] for finding in done.data["findings"])
    changes = judged("compare", "1.19.2", "1.20.0", "found").data["changes"]
    assert {c["case"] for c in changes if c["change"] == "broken"} == {
        f"new/{f['name']}" for f in done.data["findings"]
    }


def test_the_same_seed_gives_the_same_hunt_on_any_number_of_processes():
    arguments = ["--build", "1.20.1", "-k", "layernorm/spelled", "--graphs", "240", "--seed", "5"]
    one, two = hunt(*arguments, "-n", "1", out="one"), hunt(*arguments, "-n", "2")
    assert (one.data["reached"], one.data["ways"]) == (two.data["reached"], two.data["ways"])
    assert [f["graph"] for f in one.data["findings"]] == [f["graph"] for f in two.data["findings"]]
    assert any(f["optimizers"] and f["known"] for f in two.data["findings"])
    assert "Optimizers never reached" in two.stdout
    new = [finding for finding in two.data["findings"] if not finding["known"]]
    assert two.code == (1 if new else 0)


def test_only_a_new_finding_is_exit_1():
    arguments = ["--build", "1.20.1", "-k", NONZERO, "--graphs", "100", "--seed", "5"]
    Path("mine").mkdir()
    shutil.copytree(ROOT / "src" / "epgate" / "probe", "mine/probe")
    Path("epgate.toml").write_text('cases = ["mine"]\ncorpus = false\n')
    first = hunt(*arguments)
    assert first.code == 1
    assert all(finding["known"] is None for finding in first.data["findings"])
    shutil.copytree("found/new", "mine/found")
    entry = '[[issue]]\nid = "{name}"\nreason = "Reported."\ncases = ["*/{name}"]\noutcome = "{outcome}"\n'
    Path("known-issues.toml").write_text("".join(entry.format(**finding) for finding in first.data["findings"]))
    second = hunt(*arguments, out="again")
    assert (second.code, bool(second.data["findings"])) == (0, True), second.text


def test_a_hang_is_written_as_it_was_found(tmp_path):
    python = accident_prone_python(tmp_path / "build")
    arguments = ["--build", python, "-k", "layernorm/skip-gamma", "--graphs", "12", "--timeout", "1"]
    done = hunt(*arguments, env={"HANG_ON": "Transpose"})
    hangs = [finding for finding in done.data["findings"] if finding["outcome"] == "timeout"]
    assert (done.code, done.data["problems"], bool(hangs)) == (1, [], True)
    assert set(judged("run", hangs[0]["path"], "--level", "none").outcomes()) == {"pass"}


def test_an_interrupted_hunt_keeps_what_it_found_and_is_not_green():
    command = [*EPGATE, "hunt", "--build", "1.20.1", "-k", NONZERO, "--seed", "5", "--out", "found"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        while not Path("found/hunt.json").exists() and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        said = process.communicate(timeout=60)[0]
    data = json.loads(Path("found/hunt.json").read_text())
    assert (process.returncode in (1, 2), data["problems"][0], "Traceback" in said) == (True, "interrupted", False)
    assert Path(data["findings"][0]["path"], "model.onnx").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seconds", "0"], "--seconds must be a number above zero"),
        (["--build", "1.20.0..1.20.1"], "is a range"),
        (["-k", "nothing-is-called-this"], "matches no recipe"),
    ],
)
def test_a_request_that_makes_no_sense_is_exit_2(arguments, message):
    done = epgate("hunt", *arguments)
    assert (done.code, message in done.stderr) == (2, True)
