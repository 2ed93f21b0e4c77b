"""Generated cases: what is written and when, and what a damaged or shared cache does. The grids are tiny ones."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from epgate.cases.generated import list_generated, write_generated
from epgate.cases.generated_store import is_intact
from epgate.cases.grids import find_grids, generated_root, recipe_digest
from epgate.cases.read import read_case
from epgate.cases.select import Generated, select, select_cases
from epgate.common import bundled
from epgate.common.errors import EpgateError
from support.command import epgate, judged

GRID = """
from epgate.recipes.data import floats
from epgate.recipes.recipe import recipe

def recipes():
    for size in (3, 70):
        feeds = {"x": floats(size)}, {"x": floats(2 * size)}
        yield recipe(f"OP-{size}".lower(), "A size.", "(x) => (y) { y = OP(x) }", *feeds, about=["OP"], fixed_by=[7])
"""
NAMES = ["layernorm/abs-3", "layernorm/abs-70", "tiny/neg-3", "tiny/neg-70"]


def put(name, text):
    (file := Path("grids", name)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def on_disk():
    return sorted(f"{path.parts[-3]}/{path.name}" for path in generated_root().glob("*/*/[!.]*"))


@pytest.fixture(scope="module")
def shared_cache():
    return os.environ["EPGATE_CACHE"]


@pytest.fixture(autouse=True)
def _two_grids(shared_cache, _in_an_empty_folder, monkeypatch, tmp_path):
    put("layernorm/sizes.py", GRID.replace("OP", "Abs"))
    put("tiny/sizes.py", GRID.replace("OP", "Neg"))
    monkeypatch.setenv("EPGATE_GRIDS", str(tmp_path / "grids"))
    monkeypatch.setenv("EPGATE_CACHE", str(tmp_path / "cache"))


def test_only_what_is_selected_is_listed_and_written():
    select_cases([Path("layernorm/skip-gamma")], "")
    assert not generated_root().exists()
    [case] = select_cases([Path("tiny/neg-70")], "")
    assert (case.name, case.corpus, case.generated) == ("tiny/neg-70", bundled.CORPUS, True)
    assert read_case(case).data_sets[1].goldens["y"].shape == (140,)
    assert (on_disk(), [family.name for family in generated_root().iterdir()]) == (["tiny/neg-70"], ["tiny"])
    assert select_cases([case.path / "model.onnx"], "") == [case]


def test_which_generated_cases_a_selection_takes():
    def taken(paths, keyword="", generated=Generated.ALL):
        cases = select([Path(path) for path in paths], keyword, generated=generated).cases
        return [case.name for case in cases if case.generated]

    assert taken([]) == taken([bundled.CORPUS]) == taken([generated_root()]) == NAMES
    assert taken(["layernorm"]) == taken([bundled.CORPUS / "layernorm"]) == NAMES[:2]
    assert taken(["layernorm"], "not generated") == taken(["layernorm"], generated=Generated.NONE) == []
    assert taken(["layernorm"], generated=Generated.ASKED_FOR) == []
    assert taken(["layernorm"], "skip or abs-70", Generated.ASKED_FOR) == ["layernorm/abs-70"]
    assert taken(["layernorm"], "skip or generated", Generated.ASKED_FOR) == NAMES[:2]
    assert taken(["layernorm", "tiny"], generated=Generated.ASKED_FOR) == NAMES[2:]
    with pytest.raises(EpgateError, match="--quick leaves those out"):
        taken(["tiny/neg-3"], generated=Generated.NONE)
    with pytest.raises(EpgateError, match="Did you mean layernorm/abs-70"):
        taken(["layernorm/abs-700"])
    shutil.copytree(bundled.CORPUS / "layernorm/skip-gamma", "layernorm/mine")
    assert taken(["layernorm"]) == []
    assert on_disk() == []


def test_a_warm_start_runs_no_recipe():
    select_cases([Path("tiny")], "")
    script = """
import subprocess, sys, pathlib
from epgate.cases.select import select_cases
subprocess.Popen = None
assert len(select_cases([pathlib.Path("tiny")], "")) == 2
assert not {"onnx", "ml_dtypes", "epgate.recipes"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_any_damage_is_noticed_and_mended():
    cases = select_cases([Path("tiny")], "")
    grid, case = cases[0].path.parent, cases[0].path
    golden = "test_data_set_1/output_0.pb"
    shutil.copytree(case, "whole")
    for damage in (
        lambda: shutil.rmtree(case / "test_data_set_1"),
        lambda: (case / "data.json").unlink(),
        lambda: (case / "test_data_set_2").mkdir(),
        lambda: (case / golden).write_bytes((case / golden).read_bytes()[:-1] + b"!"),
        lambda: (shutil.rmtree(case), shutil.copytree(cases[1].path, case)),
    ):
        shutil.rmtree(case)
        shutil.copytree("whole", case, copy_function=shutil.copy)
        assert is_intact(case)
        damage()
        assert not is_intact(case)
    (grid / ".index").write_bytes((grid / ".index").read_bytes().replace(b"neg-70", b"neg-71"))
    assert select_cases([Path("tiny")], "") == cases
    assert (case / golden).read_bytes() == Path("whole", golden).read_bytes()


def test_an_edit_rewrites_its_own_grid_and_an_old_version_is_pruned():
    old = select_cases([generated_root()], "")
    put("tiny/sizes.py", GRID.replace("OP", "Neg").replace("2 * size", "3 * size"))
    new = select([generated_root()], "").cases
    assert write_generated(new) == new[2:]
    assert recipe_digest(new[2].path) != recipe_digest(old[2].path)
    assert select_cases([old[2].path], "") == [new[2]]
    assert old[2].path.exists()
    os.utime(old[2].path.parent, (0, 0))
    shutil.rmtree(new[2].path)
    write_generated(new)
    assert not old[2].path.parent.exists()


@pytest.mark.parametrize("edited", ["recipes/data.py", "reference/ops/dql.py", "tensors/encode.py"])
def test_the_key_covers_what_a_grid_imports_and_the_code_that_writes_it(monkeypatch, tmp_path, edited):
    before = find_grids()
    shutil.copytree(bundled.PACKAGE, "epgate", ignore=shutil.ignore_patterns("families", "__pycache__"))
    monkeypatch.setattr(bundled, "PACKAGE", tmp_path / "epgate")
    Path("epgate/cli/corpus.py").write_text("")
    assert find_grids() == before
    Path("epgate", edited).write_text("")
    assert not set(find_grids()) & set(before)


def test_several_runs_at_once_agree():
    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(lambda _: select_cases([Path("tiny")], ""), range(3))
    assert others == [first, first]
    assert on_disk() == NAMES[2:]


def test_a_run_that_is_killed_half_way_leaves_no_process_and_no_half_case():
    wait = "        import os, time\n        while os.path.exists('hold'): open('held', 'w'); time.sleep(0.05)\n"
    put("tiny/sizes.py", GRID.replace("OP", "Neg") + wait)
    cases = [case.folder for case in list_generated()]
    Path("hold").touch()
    with subprocess.Popen([sys.executable, "-m", "epgate", "corpus", "build", "--generated"]) as run:
        while not Path("held").exists() and run.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert children
    assert [is_intact(case.path) for case in cases[2:]] == [True, False]
    Path("hold").unlink()
    assert cases[3] in write_generated(cases)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, 5)[1])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", r"more\.py: has no function `recipes\(\)`"),
        (GRID.replace("OP", "Neg"), "tiny/neg-3 is the name of two recipes"),
        (GRID.replace("OP", "Nope"), "the recipe of tiny/nope-3 fails"),
    ],
    ids=["no recipes", "a repeated name", "an unknown op"],
)
def test_a_faulty_grid_stops_the_run(text, words):
    put("tiny/more.py", text)
    with pytest.raises(EpgateError, match=words):
        select_cases([Path("tiny")], "")


def test_a_cache_that_cannot_be_written_is_named():
    Path("cache").touch()
    with pytest.raises(EpgateError, match="EPGATE_CACHE moves the cache"):
        select_cases([Path("tiny")], "")


def test_the_commands_take_generated_cases(monkeypatch, shared_cache):
    monkeypatch.setenv("EPGATE_CACHE", shared_cache)
    assert "tiny/neg-3  A size." in epgate("corpus", "list", "tiny").stdout
    assert "golden y: float32[140]" in epgate("corpus", "show", "tiny/neg-70").stdout
    done = judged("run", "tiny", "--check", "outputs", "--level", "all")
    assert (done.code, done.outcomes()) == (0, ["pass", "pass"])


def test_verify_notices_a_recipe_that_gives_other_bytes_each_time():
    put("tiny/sizes.py", "import os" + GRID.replace("OP", "Neg").replace("floats(size)", "[float(os.getpid())] * size"))
    assert "0 cases and 2 generated" in epgate("corpus", "verify", "tiny").stdout
    assert on_disk() == NAMES[2:]
    done = epgate("corpus", "verify", "tiny")
    assert done.code == 1
    assert "tiny/neg-3: test_data_set_0/input_0.pb is not what the recipe gives" in done.stdout


def test_the_gate_takes_them_unless_it_is_quick_or_on_another_lane(monkeypatch, shared_cache):
    monkeypatch.setenv("EPGATE_CACHE", shared_cache)
    Path("epgate.toml").write_text('[lanes.other]\nextends = "cpu"\n')

    def generated(*options):
        done = judged(*options, "layernorm", "-k", "abs-3 or skip-beta", "--check=outputs", "--level=all")
        assert done.code == 0, done.text
        return sorted(row["case"] for row in done.rows if row["case"] in NAMES)

    assert generated("run") == generated("run", "--build=other") == NAMES[:1]
    assert generated("run", "--quick") == []
    both = judged("compare", "cpu", "other", "layernorm", "-k", "abs or skip-beta", "--level=all")
    assert both.code == 0, both.text


def test_shards_write_only_their_own_and_merge(monkeypatch, shared_cache):
    monkeypatch.setenv("EPGATE_CACHE", shared_cache)
    for index in (1, 2):
        assert len({row["case"] for row in judged("run", "tiny", f"--shard={index}/2", to=f"{index}.json").rows}) == 1
    merged = judged("report", "1.json", "2.json")
    assert (merged.code, sorted(merged.data["corpus"]["cases"])) == (0, NAMES[2:])
    assert all(Path(row["path"], "model.onnx").is_file() for row in merged.rows)


def test_a_pick_is_linked_to_generated_cases_that_the_run_left_out(monkeypatch, shared_cache):
    monkeypatch.setenv("EPGATE_CACHE", shared_cache)
    Path("picks.txt").write_text("#7")
    done = judged("compare", "cpu", "cpu", "layernorm/skip-beta", "--picks", "picks.txt")
    assert [pick["status"] for pick in done.data["picks"]] == ["not-run"]
