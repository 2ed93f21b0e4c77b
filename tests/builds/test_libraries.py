"""ONNX Runtime's C library as a build."""

import shutil
from pathlib import Path

import pytest

from support.command import epgate, judged
from support.compiler import compiled
from support.user_cases import case


def verdicts(done, build):
    return {
        (row["case"], row["check"], row["level"], row.get("mode")): row["outcome"]
        for row in done.rows
        if row["build"] == str(build)
    }


def test_the_library_and_the_wheel_give_the_same_verdicts_in_every_mode(library, brought):
    cases = (
        *(brought / "passes" / name for name in ("plain", "strings")),
        "qdq/transpose-of-output-then-quantize",
        "layernorm/skip-gamma",
    )
    done = judged(
        "run",
        *cases,
        "--build",
        "cpu",
        "--build",
        library,
        "--check=outputs",
        "--check=rewrites",
        "--check=modes",
        "-n0",
    )
    theirs = verdicts(done, library)
    assert verdicts(done, done.data["builds"][0]["build"]) == theirs
    assert {"pass", "wrong"} <= {*theirs.values()}
    assert {"binding", "reload", "threads"} <= {mode for *_, mode in theirs}


def test_git_bisect_takes_a_build_folder_and_skips_one_without_a_library(library):
    case(Path("case"))
    Path("build/Linux/Release").mkdir(parents=True)
    assert epgate("bisect", "case", "--git", "--build", "build").code == 125
    Path("build/Linux/Release/libonnxruntime.so").symlink_to(library)
    Path("build/Linux/Release/libonnxruntime.so.1.0.0").write_text("left by an earlier commit")
    assert epgate("bisect", "case", "--git", "--build", "build").code == 0


def test_a_minimal_build_gets_its_models_converted(library):
    minimal = compiled("minimal.c", Path("libonnxruntime.so").absolute(), f'-DFULL="{library}"')
    done = judged("run", case(Path("case")), "--build", minimal)
    assert (done.code, done.outcomes()) == (0, ["pass"] * 4)


@pytest.mark.parametrize("name", ["install.sh", "libother.so", "libonnxruntime.so"])
def test_any_other_file_is_refused_by_name_and_never_run(name):
    Path(name).write_text("#!/bin/sh\ntouch ran\n")
    Path(name).chmod(0o755)
    if name == "libother.so":
        shutil.copy(shutil.which("true"), name)
    done = epgate("run", case(Path("case")), "--build", f"./{name}")
    assert (done.code, f"{name}: is no wheel" in done.stderr, Path("ran").exists()) == (2, True, False)
