"""A provider's author, with a small real plugin that is compiled here."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from support.command import epgate, judged
from support.compiler import compiled
from support.user_cases import A, case

LANE = '[lanes.tiny]\nprovider = "TinyExecutionProvider"\nplugin = "{}"\n'


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    return compiled("plugin.c", folder / "good.so"), compiled("plugin.c", folder / "bad.so", "-DWRONG_ABS")


@pytest.fixture(autouse=True)
def _project(_in_an_empty_folder, plugins):
    Path("epgate.toml").write_text(LANE.format(plugins[0]))
    case(Path("cases/abs"), "g (float[2,3] a) => (float[2,3] y) { y = Abs(a) }", {"a": -A}, {"y": np.abs(A)})


def test_two_plugins_are_two_builds_to_compare_and_to_bisect(plugins):
    good, bad = (f"tiny@{plugin}" for plugin in plugins)
    done = judged("compare", good, bad, "cases")
    assert (done.code, "same build" in done.stdout) == (1, False)
    assert len({build["plugin_sha256"] for build in done.data["builds"]}) == 2
    [transition] = judged("bisect", "cases", "--build", "tiny", "--build", bad).data["transitions"]
    assert (transition["to"], transition["url"]) == (bad, None)


def test_a_first_run_leads_with_what_is_supported_and_one_command_records_it():
    arguments = "run", "-k", "fusion/neg- or resize/plain", "--build", "tiny", "-n", "0"
    first = epgate(*arguments)
    lines = first.stdout.splitlines()
    assert (first.code, lines[0]) == (1, "The lane tiny has no known issues yet. What its provider takes:")
    assert {line.split()[0] for line in lines if " float " in line} <= {"Neg", "Relu"}
    assert "Regressions" not in first.stdout
    command = next(line for line in lines if line.startswith("To record")).partition(": epgate ")[2]
    assert epgate(*shlex.split(command)).code == 0
    again = epgate(*arguments)
    assert (again.code, "no known issues yet" in again.stdout) == (0, False)


def test_a_value_that_the_optimizer_loses_is_not_charged_to_the_plugin():
    rows = judged("run", "gelu/hf-new-shared-part", "--build", "tiny", "--level", "all", "--check", "outputs").rows
    assert [(row["outcome"], row["known"]) for row in rows] == [("error", "fast-gelu-fusion-shared-half")]


def test_a_plugin_runs_on_the_c_library_too(library):
    done = judged("run", "cases", "--build", f"tiny@{library}")
    assert (done.code, set(done.outcomes())) == (0, {"pass"})
    assert json.dumps(done.data["builds"]).count("good.so") == 1


def test_a_plugin_alone_is_no_build(plugins):
    done = epgate("run", "cases", "--build", plugins[0])
    assert (done.code, "is a provider's plugin" in done.stderr) == (2, True)
