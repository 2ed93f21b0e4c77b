"""What a pick touches, and which cases ran that."""

import subprocess
from pathlib import Path

import pytest

from epgate.common.machine import Machine
from epgate.triage.picks.commits import Repository
from epgate.triage.picks.files import touched_by_commit
from epgate.triage.picks.listing import parse_picks, read_picks
from epgate.triage.picks.names import Names
from epgate.triage.picks.titles import touched_by_title
from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import case

NAMES, MACHINE = Names.of([]), Machine("Linux x86_64", "any", ("x86_64",))
CPU, OPTIMIZER = "onnxruntime/core/providers/cpu", "onnxruntime/core/optimizer"
TREE = {
    f"{CPU}/math/plain.cc": '#include "core/providers/cpu/math/loops.h"\nREG_TYPED_KERNEL(Sub, 14, float, Sub);\n',
    f"{CPU}/math/loops.h": "",
    f"{CPU}/tensor/grid.cc": "ONNX_CPU_OPERATOR_KERNEL(\n    GridSample,\n    16);\n",
    f"{CPU}/tensor/grid.h": "",
    f"{CPU}/tensor/old.cc": "REGISTER_KERNEL(Upsample, 7);\n",
    f"{CPU}/tensor/old.h": "class Upsample {};\n",
    f"{CPU}/tensor/new.h": '#include "old.h"\nclass Resize : public Upsample {};\n',
    f"{CPU}/tensor/new.cc": "REGISTER_KERNEL(Resize, 10);\n",
    f"{CPU}/cpu_execution_provider.cc": "class ONNX_OPERATOR_KERNEL_CLASS_NAME(kCpu, kOnnxDomain, 13, Abs);\n",
    f"{OPTIMIZER}/gelu.h": 'Pass() : GraphTransformer("GeluFusion") {}\n',
}


def said(touches):
    return {key: " ".join(value) for key in touches.__struct_fields__[:-1] if (value := getattr(touches, key))}


@pytest.mark.parametrize(
    ("title", "touches"),
    [
        ("Add a check of the indices to gather_nd", {"ops": "GatherND"}),
        ("Fix overflow in Add when the shape is empty", {"ops": "Add"}),
        ("Add Checks For The Size Of A Buffer", {}),
        ("Keep SkipLayerNorm fusion from matrices", {"optimizers": "SkipLayerNormFusion"}),
        ("[CUDA] Speed up GQA", {"ops": "GroupQueryAttention", "lanes": "cuda"}),
        ("[MLAS] Repair the interface of the tanh kernel for NEON", {"ops": "Tanh", "cpus": "aarch64"}),
        ("Fix Resize on CPU and CUDA", {"ops": "Resize", "lanes": "cuda cpu"}),
        ("Fix a typo in the docs of Tanh", {"outside": "docs"}),
        ("Fix a use-after-free in the build of the plan", {}),
        ("Bump protobuf to 5.29", {"shared": "dependencies"}),
        ("[QNN EP] Repair the nightly pipeline", {"outside": "CI"}),
        ("Check the paths of external data and add tests", {"shared": "the loading of models"}),
    ],
)
def test_a_title(title, touches):
    assert said(touched_by_title(title, NAMES)) == touches


@pytest.mark.parametrize(
    "line",
    [
        "| 0a1b2c3d4e | #90001 | [Foo EP] Repair bar |",
        "0a1b2c3 [Foo EP] Repair bar (#90001)",
        "- **[Foo EP] Repair bar (#90001)**",
        "1. [[Foo EP] Repair bar (#90001) ](https://github.com/microsoft/onnxruntime/pull/90001)",
    ],
)
def test_a_title_is_read_from_the_file_of_picks(line):
    Path("picks.md").write_text(f"{line}\n- #90002 needed a manual merge to fix the build\n")
    assert read_picks(Path("picks.md")).titles == {90001: "[Foo EP] Repair bar"}


def test_a_sentence_about_an_earlier_round_is_no_pick():
    text = "The first one was done in https://github.com/microsoft/onnxruntime/pull/90000\n\n- #90001\n"
    assert parse_picks(text)[0] == (90001,)


def commit(subject, files):
    for name, text in files.items():
        Path("ort", name).parent.mkdir(parents=True, exist_ok=True)
        with Path("ort", name).open("a") as file:
            file.write(text)
    git = ["git", "-C", "ort", "-c", "user.name=tester", "-c", "user.email=tester@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", subject]):
        subprocess.run([*git, *arguments], check=True)


@pytest.mark.parametrize(
    ("files", "touches"),
    [
        (
            [f"{CPU}/tensor/grid.h", "onnxruntime/test/grid_test.cc"],
            {"ops": "GridSample", "lanes": "cpu", "outside": "tests"},
        ),
        ([f"{CPU}/tensor/old.cc"], {"ops": "Resize Upsample", "lanes": "cpu"}),
        ([f"{CPU}/math/loops.h"], {"ops": "Sub", "lanes": "cpu"}),
        ([f"{CPU}/cpu_execution_provider.cc"], {"ops": "Tan", "lanes": "cpu"}),
        ([f"{OPTIMIZER}/gelu.cc"], {"optimizers": "GeluFusionL1 GeluFusionL2"}),
        (["onnxruntime/core/providers/cuda/tensor/gather_impl.cu"], {"ops": "Gather", "lanes": "cuda"}),
        (
            ["onnxruntime/core/providers/cuda/tensor/gather_impl.cu", f"{CPU}/tensor/grid.cc"],
            {"ops": "GridSample", "lanes": "cpu cuda"},
        ),
        (["onnxruntime/core/mlas/lib/tanh_kernel_neon.cpp"], {"ops": "Tanh", "cpus": "aarch64"}),
        (["onnxruntime/core/framework/allocator.cc"], {"shared": "core/framework"}),
        (["docs/Build.md", "csharp/src/Session.cs"], {"outside": "docs language bindings"}),
    ],
)
def test_a_commit(files, touches):
    commit("Begin", TREE)
    commit("Mend it (#90001)", dict.fromkeys(files, "Build<NAME(kCpu, kOnnxDomain, 22, Tan)>,\n"))
    commit('Revert "Mend it (#90001)" (#90002)', {"README.md": "no\n"})
    assert said(touched_by_commit(Repository(Path("ort")).commit_of(90001), NAMES, ("cpu",), MACHINE)) == touches


def test_each_pick_gets_its_answer_and_a_break_its_suspect():
    commit("Begin", TREE)
    changed = [f"{CPU}/math/plain.cc", f"{CPU}/tensor/grid.cc", "onnxruntime/core/providers/qnn/a.cc", "docs/a.md"]
    for number, file in enumerate(changed, 90001):
        commit(f"Change (#{number})", {file: "\n"})
    Path("picks.txt").write_text("#90001\n#90002\n#90003\n#90004\n#90005\n")
    python = faulty_python(Path("build").absolute(), after_run="outputs = [-outputs[0]]")
    done = judged("compare", "cpu", python, case(Path("plain")), "--picks", "picks.txt", "--repo", "ort")
    picks = done.data["picks"]
    assert [pick["reach"] for pick in picks] == [
        "exercised",
        "not-exercised",
        "elsewhere",
        "no-runtime-code",
        "unknown",
    ]
    assert {pick["status"] for pick in picks} == {"no-coverage"}
    assert (picks[0]["exercised"], picks[0]["broken"], done.data["unexplained"]) == (["plain"], ["plain"], [])
    order = [done.stdout.index(title) for title in ("Broken: ", "Picks: ", "Changed with no pick", "Not looked at")]
    assert order == sorted(order)
    assert all(words in done.stdout for words in ("which is no proof", "needs the lane qnn", "5 of 5 picks unproven"))


def test_a_pick_that_was_verified_elsewhere_meets_require_proven_only_with_a_reason():
    Path("picks.txt").write_text("#90001\n")
    arguments = "compare", "cpu", "cpu", case(Path("plain")), "--picks", "picks.txt", "--require-proven"
    assert epgate(*arguments).code == 1
    for reason, code in (("TODO", 2), ("Ran on an H100.", 0)):
        Path("verified.toml").write_text(f'90001 = "{reason}"\n')
        assert epgate(*arguments, "--verified", "verified.toml").code == code


def test_a_known_issue_names_the_pick_that_brought_it_in():
    Path("picks.txt").write_text("#27323\n")
    done = judged("compare", "1.24.1", "1.24.2", "sparse", "--picks", "picks.txt")
    assert (done.data["picks"][0]["introduced"], done.data["unexplained"]) == (["sparse-zeros-need-indices"], [])


def test_a_folder_that_is_no_checkout_is_refused():
    Path("picks.txt").write_text("#90001\n")
    done = epgate("compare", "cpu", "cpu", "--picks", "picks.txt", "--repo", "absent")
    assert (done.code, "absent: is no folder" in done.stderr) == (2, True)


def test_the_end_of_a_shallow_clone_is_not_taken_for_a_pick_that_changes_everything():
    commit("Begin", TREE)
    commit("Mend the README (#90001)", {"README.md": "text\n"})
    subprocess.run(["git", "clone", "-q", "--depth=1", Path("ort").absolute().as_uri(), "shallow"], check=True)
    assert Repository(Path("shallow")).commit_of(90001) is None
