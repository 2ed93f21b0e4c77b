"""The check `modes`: each mode really uses the runtime in its way, and runs where it should."""

import json
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from epgate.builds.lane_files import load_lanes
from epgate.cases.read import read_case
from epgate.common import bundled
from epgate.engine.plan import plan_without_builds
from epgate.engine.request import Request
from epgate.runtime.modes import MODES
from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import A, case, with_external_weights

SPOIL = "outputs = [y + 1 for y in outputs]"


def failing_modes(done):
    return {row.get("mode") for row in done.rows if row["outcome"] != "pass"}


@pytest.mark.parametrize(
    ("condition", "modes"),
    [
        ("self.options.intra_op_num_threads != 1", {"defaults", "threads"}),
        ("self.options.intra_op_num_threads == 3", {"threads"}),
        ("isinstance(self.model, bytes)", {"bytes"}),
        ("isinstance(self.model, str) and os.path.islink(self.model)", {"links"}),
        ("str(self.model).endswith('saved.onnx')", {"reload"}),
        ("str(self.model).endswith('.ort')", {"ort-format"}),
        ("'ConstantFolding' in self.more['disabled_optimizers']", {"no-constant-folding"}),
    ],
)
def test_a_build_that_is_wrong_in_one_way_of_use_fails_in_those_modes_alone(condition, modes, tmp_path):
    python = faulty_python(tmp_path / "build", after_run=f"if {condition}: {SPOIL}")
    with_external_weights(Path("mine"))
    done = judged("run", "mine", "--build", python, "--check=outputs", "--check=modes")
    assert (done.code, failing_modes(done)) == (1, modes)
    assert Counter(row.get("mode") for row in done.rows) == {None: 4, **dict.fromkeys(MODES, 1)}
    assert any(f"--mode {mode}" in done.text for mode in modes)


def test_the_corpus_finds_a_fault_of_the_thread_pool_with_no_option_given(tmp_path):
    python = faulty_python(tmp_path / "build", after_run=f"if self.options.intra_op_num_threads > 1: {SPOIL}")
    done = judged("run", "sparse", "--build", python)
    assert (done.code, {row["mode"] for row in done.rows if row.get("regression")}) == (1, {"threads"})
    assert epgate("run", "sparse", "--build", python, "--quick").code == 0


def test_a_race_that_shows_only_in_a_repeat_is_wrong(tmp_path):
    python = faulty_python(tmp_path / "build", after_run=f"if self.runs == 2: {SPOIL}")
    case(Path("mine"))
    assert failing_modes(judged("run", "mine", "--build", python, "--check=modes")) == {"threads"}


def test_an_output_that_is_the_callers_array_fails_once_that_is_refilled():
    case(Path("mine"), "g (float[2,3] a) => (float[2,3] a) {}", {"a": A}, {"a": A})
    done = judged("run", "mine", "--build", "1.20.1", "--mode=refill")
    assert failing_modes(done) == {"refill"}
    assert epgate("run", "mine", "--mode=refill").code == 0


def test_weights_behind_links_are_not_copied_for_a_release_that_refuses_them():
    done = judged("run", "models", "--build", "1.24.1", "--mode=links", "--check=modes", "--ignore-known")
    assert any("escapes model directory" in row["detail"] for row in done.rows)


def test_a_case_of_the_users_gets_modes_only_when_it_or_the_command_says_so():
    case(Path("mine"))
    assert {row["check"] for row in judged("run", "mine").rows} == {"outputs"}
    Path("mine/data.json").write_text(json.dumps({"modes": True}))
    assert {row.get("mode") for row in judged("run", "mine").rows} == {None, *MODES}
    assert {row["check"] for row in judged("run", "mine", "--check=outputs").rows} == {"outputs"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--mode=thread"], "threads"),
        (["--mode=bytes", "--quick"], "--quick"),
        (["--mode=bytes", "--level=none"], "all"),
    ],
)
def test_modes_that_cannot_run_are_refused(options, words):
    done = epgate("run", bundled.PROBE, *options)
    assert done.code == 2
    assert words in done.text


def test_each_mode_runs_on_200_cases_of_the_corpus_and_on_every_family():
    lane = load_lanes(None)["cpu"]
    plan = plan_without_builds(Request(quick=True), [lane])
    families = defaultdict(Counter)
    for folder in plan.cases:
        for mode in {settings.mode for settings in plan.modes.settings_for(read_case(folder), lane)}:
            families[mode][folder.name.partition("/")[0]] += 1
    every_family = {folder.name.partition("/")[0] for folder in plan.cases}
    assert {mode: every_family - families[mode].keys() for mode in MODES} == {mode: set() for mode in MODES}
    assert min(families[mode].total() for mode in MODES) >= 200
