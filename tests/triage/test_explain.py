import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from epgate.common.vocabulary import Outcome
from epgate.judging.verdict import Verdict
from support import user_cases
from support.burial import bury
from support.command import ROOT, epgate, judged

PAD = ROOT / "corpus" / "fusion/pad-maxpool-zeros-win"


@pytest.mark.parametrize(
    ("case", "build", "level", "optimizers"),
    [
        pytest.param("fusion/pad-maxpool-zeros-win", "1.20.1", "basic", ["Pad_Fusion"], id="a rule, and not its set"),
        pytest.param(
            "gelu/hf-new-shared-part", "1.20.1", "extended", ["FastGeluFusion"], id="one that raises and logs nothing"
        ),
        pytest.param(
            "gelu/hf-new-shared-part", "1.16.3", "extended", ["FastGeluFusion"], id="before the log had names"
        ),
        pytest.param(
            "qdq/transpose-mul-fed-per-axis",
            "1.19.2",
            "basic",
            ["TransposeOptimizer", "TransposeOptimizer_CPUExecutionProvider"],
            id="two",
        ),
        pytest.param("layernorm/skip-gamma-fp16", "1.20.0", "none", [], id="a kernel"),
    ],
)
def test_it_names_the_lowest_level_and_the_fewest_optimizers(case, build, level, optimizers):
    done = judged("explain", case, "--build", build)
    assert (done.code, done.data["level"], done.data["optimizers"]) == (0, level, optimizers)
    assert optimizers or done.data["op"] == "SkipLayerNormalization"


def test_in_a_large_model_it_shows_just_the_rewrite_and_the_tensor_that_the_fusion_spoils():
    found = judged("explain", bury(PAD, Path("big")), "--build", "1.20.1").data
    assert [line.split(" = ")[1][:3] for line in found["before"] if " = " in line] == ["Pad", "Max"]
    assert [line.split(" = ")[1][:7] for line in found["after"]] == ["MaxPool"]
    assert (found["op"], found["tensor"]) == ("MaxPool", "y")
    assert "disabled_optimizers=['Pad_Fusion']" in found["workarounds"][0]


def test_the_script_fails_on_its_own_and_passes_with_the_workaround():
    found = judged("explain", "dql/linear-bias-raises-rank", "--script", "repro.py", "--markdown", "issue.md").data
    script = Path("repro.py").read_text()
    assert script in Path("issue.md").read_text()
    assert "epgate" not in script
    assert "AssertionError" in subprocess.run([sys.executable, "repro.py"], capture_output=True, text=True).stderr
    cured = script.replace("(model, options,", f"(model, options, disabled_optimizers={found['optimizers']},")
    assert subprocess.run([sys.executable, "-c", cured], capture_output=True, text=True).stdout == "passed\n"


def test_a_model_with_external_data_is_explained_and_read_by_its_script():
    folder = Path(shutil.copytree(ROOT / "corpus" / "dql/linear-bias-raises-rank", "case"))
    model = onnx.load(folder / "model.onnx")
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="weights", size_threshold=0)
    assert judged("explain", folder, "--script", "case/repro.py").data["tensor"]
    assert (
        "AssertionError"
        in subprocess.run([sys.executable, "repro.py"], cwd=folder, capture_output=True, text=True).stderr
    )


def test_a_wrong_golden_is_not_blamed_on_the_build(brought):
    done = judged("explain", brought / "fails" / "wrong-one-value")
    assert done.data["golden_in_doubt"]
    assert "Check the golden before you blame the build" in done.stdout


@pytest.mark.parametrize("command", [["explain"], ["reduce", "--out", "small"]])
def test_a_case_that_does_not_fail_is_exit_2(command, brought):
    done = epgate(*command, brought / "passes" / "plain")
    assert done.code == 2
    assert "plain does not fail on 1.32.0: it passes" in done.stderr
    assert not Path("small").exists()


def test_a_folder_of_cases_or_a_range_is_refused():
    assert "cases; name one" in epgate("explain", "tree").stderr
    assert "is a range" in epgate("explain", PAD, "--build", "1.20.0..1.20.1").stderr


def test_a_bug_buried_in_500_nodes_is_dug_out_and_is_still_the_same_bug():
    done = epgate("reduce", bury(PAD, Path("big")), "--build", "1.20.1", "--out", "small")
    assert done.code == 0, done.text
    assert [node.op_type for node in onnx.load("small/model.onnx").graph.node] == ["Pad", "MaxPool"]
    assert onnx.load_tensor("small/test_data_set_0/input_0.pb").dims == [1, 1, 1, 1]
    assert judged("explain", "small", "--build", "1.20.1").data["optimizers"] == ["Pad_Fusion"]
    assert set(judged("run", "small").outcomes()) == {"pass"}, "the goldens hold on the release that has the fix"
    assert "--force" in epgate("reduce", "big", "--build", "1.20.1", "--out", "small").stderr


def test_it_does_not_drift_to_another_bug():
    first = onnx.compose.add_prefix(onnx.load(PAD / "model.onnx"), "pad_")
    both = onnx.load(ROOT / "corpus" / "dql/linear-bias-raises-rank" / "model.onnx")
    for field in ("node", "input", "output", "initializer"):
        getattr(both.graph, field).extend(getattr(first.graph, field))
    folder = Path(
        shutil.copytree(
            ROOT / "corpus" / "dql/linear-bias-raises-rank", "both", ignore=shutil.ignore_patterns("*_set_[1-9]")
        )
    )
    onnx.save(both, folder / "model.onnx")
    for role in ("input", "output"):
        tensor = onnx.load_tensor(PAD / "test_data_set_0" / f"{role}_0.pb")
        tensor.name = f"pad_{tensor.name}"
        onnx.save_tensor(tensor, folder / "test_data_set_0" / f"{role}_9.pb")
    assert len(judged("explain", folder, "--build", "1.20.1").data["optimizers"]) == 2
    assert epgate("reduce", folder, "--build", "1.20.1", "--out", "small").code == 0
    assert judged("explain", "small", "--build", "1.20.1").data["optimizers"] == ["Pad_Fusion"]


@pytest.mark.parametrize("witness", [[], ["--passes-on", "1.20.1"]])
def test_a_refused_model_is_still_valid_once_it_is_reduced(witness):
    assert (
        epgate("reduce", "layernorm/skip-beta-fp16-constant-beta", "--build", "1.20.0", "--out", "small", *witness).code
        == 0
    )
    done = judged("run", "small", "--build", "1.20.0", "--build", "1.20.1", "--level", "none")
    assert done.outcomes() == ["error", "pass"]


def script_errors(case, *options):
    epgate("explain", case, "--script", "repro.py", *options)
    done = subprocess.run(
        [sys.executable, Path("repro.py").resolve()], cwd=case, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1, done.stdout
    return done.stderr


def test_the_script_fails_on_a_wrong_type():
    case = user_cases.case(Path("case"), outputs={"y": (user_cases.A - user_cases.B).astype(np.float64)})
    assert "y has the type float32, expected float64" in script_errors(case)


def test_the_script_of_a_large_case_reads_sequences_and_files_in_any_order():
    a, b = np.random.default_rng(0).random((2, 200, 300), np.float32)
    graph = """g (float[200,300] a, float[200,300] b) => (float[200,300] y, seq(float[200,300]) z)
        { y = Sub(a, b) z = SequenceConstruct(a, b) }"""
    case = user_cases.case(Path("case"), graph, {"b": b, "": a}, {"z": [a, b, a], "": a - b})
    assert "z has 2 elements, expected 3" in script_errors(case)


def test_the_script_of_a_hang_ends(brought):
    assert "Timeout (0:00:01)" in script_errors(brought / "fails" / "timeout-in-a-loop", "--timeout", "1")


def test_a_crash_is_not_blamed_on_the_golden(brought):
    done = epgate("explain", brought / "fails" / "crash-on-1.20.1", "--build", "1.20.1")
    assert "The kernel of Div" in done.stdout
    assert "Perhaps the golden" not in done.stdout


def test_the_issue_does_not_call_an_index_out_of_bounds_valid(brought):
    issue = judged("explain", brought / "fails" / "error-at-run-time").data["issue"]
    assert "valid model" not in issue
    assert "the build may be right to refuse them" in issue


@pytest.mark.parametrize(
    "arguments",
    [
        "explain case --script case/model.onnx",
        "explain case --json case/data.json",
        "explain case --markdown case/weights.bin",
        "explain case --markdown case/test_data_set_0/output_0.pb",
        "explain case --markdown same --script ./same",
        "explain case --known known.toml --json known.toml",
        "bisect case --build 1.20.0..1.20.1 --json case/data.json",
    ],
)
def test_no_output_overwrites_an_input_or_another_output(arguments):
    user_cases.with_external_weights(Path("case"))
    done = epgate(*arguments.split())
    assert done.code == 2
    assert "would overwrite it" in done.stderr


def test_reduce_stays_out_of_the_case_and_hands_its_options_on():
    user_cases.case(Path("case"), outputs={"y": user_cases.A})
    assert "inside it" in epgate("reduce", "case", "--out", "case/test_data_set_1").stderr
    done = epgate("reduce", "case", "--out", "small", "--timeout", "7")
    assert "Next: epgate explain small --build 1.32.0 --timeout 7" in done.stdout


def test_a_refusal_at_load_is_put_down_to_the_node_that_is_refused_and_not_to_its_reader():
    folder = shutil.copytree(ROOT / "corpus" / "sparse/all-zero-constant-no-indices", "case")
    assert judged("explain", folder).data["op"] == "Constant"


def test_two_errors_from_one_long_function_are_two_symptoms():
    model = onnx.ModelProto()
    function = f"onnxruntime::Graph::Graph({'const onnxruntime::Node*, ' * 20}bool)"
    one, other = (Verdict(Outcome.ERROR, f"{function} {words}").symptom(model) for words in ("bad rank", "no type"))
    assert one != other
