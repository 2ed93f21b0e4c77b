import contextlib
import json
import shutil
from pathlib import Path

import pytest

from support.command import ROOT, epgate, judged

RUN = ["run", "tree", "layernorm/contrib-rms-odd-width", "--build", "1.20.0", "--build", "1.20.1"]


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    with contextlib.chdir(folder):  # as every test does, since a row's `repeat` names its case from there
        for index in (1, 2, 3):
            assert epgate(*RUN, "--shard", f"{index}/3", "--json", folder / f"{index}.json").code == 0
    return [folder / f"{index}.json" for index in (1, 2, 3)]


def test_three_shards_merged_equal_the_unsharded_run(shards):
    merged, whole = judged("report", *reversed(shards)), judged(*RUN)
    assert merged.code == 0
    for key in whole.data.keys() - {"started", "seconds"}:
        assert merged.data[key] == whole.data[key], key
    sizes = [len(json.loads(shard.read_text())["corpus"]["cases"]) for shard in shards]
    assert max(sizes) - min(sizes) <= 1
    assert judged("report", shards[0].parent).rows == whole.rows


def edited(shard, change):
    data = json.loads(shard.read_text())
    change(data)
    Path("edited.json").write_text(json.dumps(data))
    return "edited.json"


def test_a_missing_repeated_or_incomplete_shard_is_exit_2_even_beside_a_regression(shards):
    one, two, three = shards
    for files, message in [
        (lambda: [one, three], "the shard 2/3 is missing"),
        (lambda: [one, two, two, three], "it repeats shard 2/3"),
        (lambda: [one, two, edited(three, lambda data: data.update(complete=False))], "edited.json is incomplete"),
        (lambda: [one, two, edited(three, lambda data: data["results"].pop())], "edited.json is incomplete"),
        (lambda: [one, edited(two, lambda data: data["results"][0].update(regression=True))], "3/3 is missing"),
        (lambda: [one, two, edited(three, lambda data: data["builds"][0].update(sha256="0"))], "is another build"),
    ]:
        done = judged("report", *files())
        assert (done.code, message in done.stdout) == (2, True), done.text
    assert epgate("report", "results.json").code == 2, "the merged file remembers"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--shard", "3/3", "--level", "all"], "differs in its options"),
        (["--shard", "3/3", "-k", "not layernorm/"], "differs in its cases"),
        (["--shard", "3/4"], "differs in its number of shards"),
    ],
)
def test_a_shard_of_another_run_is_exit_2(shards, more, message):
    epgate(*RUN, *more, "--json", "foreign.json")
    done = epgate("report", *shards[:2], "foreign.json")
    assert (done.code, message in done.stdout) == (2, True), done.text


def test_shards_from_two_checkouts_merge_unless_a_case_changed(brought):
    for index, name in enumerate(("one", "two", "edited"), 1):
        shutil.copytree(brought / "passes", name)
        if name == "edited":
            Path(name, "plain", "data.json").write_text('{"rtol": 0.5}')
        epgate("run", name, "--shard", f"{min(index, 2)}/2", "--json", f"{name}.json")
    assert epgate("report", "one.json", "two.json").code == 0
    assert "was left out" in epgate("report", "one.json", "edited.json").stdout


def test_an_empty_shard_is_not_green_and_still_completes_its_run(brought):
    case = brought / "fails" / "wrong-one-value"
    assert [epgate("run", case, "--shard", f"{i}/2", "--json", f"{i}.json").code for i in (1, 2)] == [1, 2]
    assert epgate("report", "1.json", "2.json").code == 1


def test_runs_of_other_builds_merge_and_one_row_twice_does_not():
    for build in ("1.20.0", "1.20.1"):
        epgate("run", "sparse", "--build", build, "--json", f"{build}.json")
    assert len(judged("report", "1.20.0.json", "1.20.1.json").data["builds"]) == 2
    assert epgate("report", "1.20.0.json", shutil.copy("1.20.0.json", "again.json")).code == 2


@pytest.mark.parametrize("base", ["1.20.1", "stored.json"])
def test_a_sharded_comparison_equals_the_whole(base):
    cases = [ROOT / "corpus" / "layernorm", "-k", "skip-gamma"]
    epgate("run", *cases, "--build", "1.20.1", "--json", "stored.json")
    for index in (1, 2):
        epgate("compare", base, "1.20.0", *cases, "--shard", f"{index}/2", "--json", f"{index}.json")
    merged, whole = judged("report", "1.json", "2.json"), judged("compare", base, "1.20.0", *cases)
    assert (merged.code, merged.stdout) == (1, whole.stdout)
    assert merged.data["changes"] == whole.data["changes"]
    assert epgate("report", "1.json").code == 2


def test_one_shard_is_no_side_of_a_comparison():
    epgate("run", "sparse", "--shard", "1/2", "--json", "half.json")
    done = epgate("compare", "half.json", "half.json")
    assert (done.code, "is one shard of 2" in done.stderr) == (2, True)


@pytest.mark.parametrize("shard", ["0/3", "4/3", "2", "a/b", ""])
def test_a_shard_that_makes_no_sense_is_refused(shard):
    done = epgate("run", "sparse", "--shard", shard)
    assert (done.code, "--shard must be I/N" in done.stderr) == (2, True)
