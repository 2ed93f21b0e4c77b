"""`epgate compare --picks`."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.reports.screen import last_screen
from epgate.reports.view import view_of
from epgate.results.comparison_file import comparison_in
from epgate.results.file import read_document
from support.command import epgate, judged
from support.gpu import stand_in

BIAS = "layernorm/skip-simplified-bias"
HEAD = "dds/placement-head"


def read_comparison(path):
    return comparison_in(read_document(path), path)


def picked(numbers, *arguments):
    Path("picks.txt").write_text("".join(f"- #{number}\n" for number in numbers))
    done = judged("compare", *arguments, "--picks", "picks.txt", "-n", 0)
    stored = read_comparison(Path("results.json"))
    assert [line.text for line in last_screen(view_of(stored))] == done.stdout.splitlines()
    assert stored.exit_code() == done.code == done.data["exit_code"]
    return done


def statuses(done):
    return [pick["status"] for pick in done.data["picks"]]


def own_case(name, source, **metadata):
    shutil.copytree(bundled.CORPUS / source, name)
    Path(name, "data.json").write_text(json.dumps(metadata))


def test_the_picks_of_1_20_1():
    numbers = [22862, 22875, 22844, 18253, 12403]
    done = picked(numbers, "1.20.0", "1.20.1", BIAS, HEAD, "dql/quantize-scalar", "shape/reshape-fed")
    assert (done.code, statuses(done)) == (0, ["proven", "not-run", "no-coverage", "not-run", "not-run"])
    assert [pick["lanes"] for pick in done.data["picks"]] == [[], ["tensorrt"], [], ["tensorrt"], ["dnnl"]]
    assert done.data["picks"][0]["cases"] == [BIAS]
    assert "not among the cases that both sides ran" in done.stdout
    assert "epgate add MODEL --pr 22844 --out DIR" in done.stdout
    assert not done.data["unexplained"]


def test_require_proven_fails_on_anything_less():
    assert picked([22862], "1.20.0", "1.20.1", BIAS, "--require-proven").code == 0
    assert picked([22862, 22875], "1.20.0", "1.20.1", BIAS, "--require-proven").code == 1


def test_a_pick_that_is_not_in_the_candidate_fails_the_run():
    done = picked([22862], "1.19.2", "1.20.0", BIAS)
    assert (done.code, statuses(done)) == (1, ["not-fixed"])
    assert {row["change"] for row in done.data["changes"]} == {"still-broken"}
    assert not done.data["missing_fixes"]


def test_what_no_pick_explains_and_what_could_be_picked():
    done = picked([22844], "1.20.0", "1.20.1", "-k", f"{BIAS} or gelu/contrib or matmul-batchnorm")
    assert {(row["change"], *row["fixed_by"]) for row in done.data["unexplained"]} == {("fixed", 22862)}
    fix = next(fix for fix in done.data["missing_fixes"] if fix["issue"] == "matmul-batchnorm-rank3")
    assert (fix["fixed_by"], fix["fixed_in"]) == ([22762], "1.21.0")


def test_a_case_that_another_bug_held_back_proves_nothing():
    """1.16.1 has no kernel for it, which is not what the pick mended."""
    done = picked([22862], "1.16.1", "1.20.1", BIAS)
    assert statuses(done) == ["not-run"]
    assert "hidden on the base by the known issue skip-simplified-no-kernel" in done.stdout
    assert [row["change"] for row in done.data["unexplained"]] == ["newly-supported"]


def test_a_users_cases_and_known_issues_link_too():
    own_case("mine/mended", BIAS, fixed_by=[90001])
    own_case("mine/sound", "dql/quantize-scalar", fixed_by=[90002])
    own_case("mine/unselected", BIAS, fixed_by=[90003])
    own_case("mine/by-issue", BIAS)
    own_case("mine/another-bug", BIAS, fixed_by=[90005])
    entry = '[[issue]]\nreason = "No bias."\nfixed_by = {}\ncases = "{}"\noutcome = "wrong"\nversions = "<1.20.1"\n'
    entries = [entry.format(90004, "by-issue"), entry.format(90009, "another-bug"), entry.format(90006, "sound")]
    Path("known-issues.toml").write_text("".join(entries) + 'lane = "openvino"\n')
    done = picked([*range(90001, 90007), 22862], "1.20.0", "1.20.1", "mine", "-k", "not unselected")
    assert statuses(done) == ["proven", "unchanged", "not-run", "proven", "not-run", "not-run", "not-run"]
    assert [row["cases"] for row in done.data["unexplained"]] == [["another-bug"]]


def test_stored_sides_need_no_cases_and_an_edited_case_proves_nothing():
    own_case("mine", BIAS, fixed_by=[90001])
    judged("run", "mine", "--build", "1.20.0", "-n", 0, to="base.json")
    judged("run", "mine", "--build", "1.20.1", "-n", 0, to="new.json")
    assert read_comparison(Path("new.json")) is None
    Path("mine/data.json").write_text('{"fixed_by": [90001], "atol": 100}')
    assert statuses(picked([90001], "base.json", "1.20.0", "mine")) == ["not-run"]
    shutil.rmtree("mine")
    assert statuses(picked([90001], "base.json", "new.json")) == ["proven"]
    damaged = json.loads(Path("results.json").read_text())
    del damaged["findings"]
    Path("results.json").write_text(json.dumps(damaged))
    with pytest.raises(FileError, match="is not a whole comparison"):
        read_comparison(Path("results.json"))


def test_the_lane_tensorrt_can_prove_that_dds_ops_left_it():
    for name, version, flaw in (("base", "1.20.0", ""), ("good", "1.20.1", ""), ("bad", "1.20.1", "excludes-nothing")):
        shutil.rmtree("stand-in", ignore_errors=True)
        stand_in(version, flaw)
        arguments = HEAD, "--build", f"tensorrt@{sys.executable}", "--check", "placement", "--level", "none", "-n", 0
        assert judged("run", *arguments, to=f"{name}.json").code == (name == "bad")
    good, bad = picked([22875], "base.json", "good.json"), picked([22875], "base.json", "bad.json")
    assert (good.code, statuses(good), bad.code, statuses(bad)) == (0, ["proven"], 1, ["not-fixed"])


def test_bad_usage_costs_no_run():
    Path("picks.txt").write_text("Picks approved for 9.9.1.")
    for options, message in (
        (["--require-proven"], "needs --picks"),
        (["--picks", "picks.txt"], "picks.txt: names no pull request"),
        (["--picks", "picks.txt", "--json", "picks.txt"], "would overwrite it"),
    ):
        done = epgate("compare", "0.0.1", "0.0.2", *options)
        assert (done.code, message in done.stderr) == (2, True)
