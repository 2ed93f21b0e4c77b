"""The committed corpus, and the commands that keep it honest."""

import dataclasses
import shutil
from collections import Counter
from pathlib import Path

import onnx
import pytest
from onnx import numpy_helper

from epgate.cases.discover import discover
from epgate.cases.read import read_case
from epgate.cases.select import select
from epgate.common import bundled
from epgate.corpus.build import build_module
from epgate.corpus.pages import pages
from epgate.corpus.verify import stray_families, verify_module
from epgate.known.file import load_issues
from epgate.known.issue import Expectation
from epgate.recipes.catalog import family_names, modules_of
from epgate.recipes.profiles import shape_tensors
from epgate.reference.evaluator import own_ops
from epgate.tensors.values import describe
from support.command import ROOT, epgate


@pytest.fixture(scope="module")
def cases():
    return [read_case(folder) for folder in discover([])]


def test_every_family_is_deep_and_described(cases):
    sizes = Counter(case.folder.name.partition("/")[0] for case in cases)
    assert sorted(sizes) == family_names()
    assert 1500 <= len(cases) <= 3000
    assert min(sizes[family] for family in ("shape", "dds", "resize", "gelu", "dql")) >= 200
    assert sum(bool(case.metadata.rewrites) for case in cases) >= 150
    assert sum(path.stat().st_size for path in bundled.CORPUS.rglob("*") if path.is_file()) <= 30 * 2**20
    assert all((bundled.CORPUS / family / "README.md").is_file() for family in sizes)


def test_every_case_says_what_it_guards_and_states_its_tolerance(cases):
    for case in cases:
        about = case.metadata
        assert about.purpose.endswith("."), case.folder.name
        assert about.about, case.folder.name
        assert about.refused or None not in (about.rtol, about.atol), case.folder.name


def test_no_two_cases_ask_the_same_question(cases):
    asked, said = {}, {}
    for case in cases:
        data = [{name: str(value) + describe(value) for name, value in each.inputs.items()} for each in case.data_sets]
        assert asked.setdefault((case.model.SerializeToString(), str(data)), case.folder.name) == case.folder.name
        assert said.setdefault(case.metadata.purpose, case.folder.name) == case.folder.name


def test_a_shape_case_that_feeds_a_shape_tensor_has_a_min_an_opt_and_a_max(cases):
    family = [case for case in cases if case.folder.name.startswith("shape/")]
    family = [case for case in family if not case.metadata.refused and not case.folder.name.endswith("-valid")]
    fed = [(case, name) for case in family for name in shape_tensors(case.model.graph, case.data_sets[0].inputs)]
    assert fed
    for case, name in fed:
        profile = case.metadata.profiles.get(name)
        assert profile, (case.folder.name, name)
        points = [profile.min, profile.opt, profile.max]
        assert [tuple(each.inputs[name].ravel()) for each in case.data_sets[:3]] == points, (case.folder.name, name)
        assert len(set(points)) == 3, (case.folder.name, name)


def test_every_known_issue_has_a_reason_and_names_real_cases(real_grids):
    names = {case.name for case in select([], "").cases}
    for issue in load_issues([bundled.CORPUS], []):
        assert issue.has_reason, issue.id
        for pattern in {pattern for expectation in issue.expectations for pattern in expectation.cases}:
            alone = Expectation(cases=(pattern,), outcome=issue.expectations[0].outcome)
            assert pattern in names or any(map(alone.names, names)), (issue.id, pattern)
        for expectation in issue.expectations:
            assert expectation.by_case.keys() <= names, issue.id
            assert expectation.record or not expectation.is_selector, issue.id


def test_building_is_deterministic_and_removes_only_what_no_recipe_gives():
    def content(folder):
        return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}

    for seed in "12":
        assert epgate("corpus", "build", "layernorm", "--corpus", seed, env={"PYTHONHASHSEED": seed}).code == 0
    assert content("1") == content("2")
    shutil.copytree("1/layernorm/skip-gamma", "1/layernorm/stray")
    assert "0 written" in epgate("corpus", "build", "layernorm", "--corpus", "1").stdout
    assert content("1") == content("2")
    assert "neither empty nor a corpus" in epgate("corpus", "build", "--corpus", ".").stderr


def test_a_folder_that_no_family_gives_is_noticed(tmp_path):
    assert not stray_families(bundled.CORPUS)
    shutil.copytree(bundled.CORPUS / "layernorm/skip-gamma", tmp_path / "retired/skip-gamma")
    assert stray_families(tmp_path) == ["retired: no family of recipes gives it"]


def test_a_spoiled_golden_fails_both_the_gate_and_verify():
    epgate("corpus", "build", "layernorm", "--corpus", "copy")
    golden = Path("copy/layernorm/skip-gamma/test_data_set_1/output_0.pb")
    values = numpy_helper.to_array(onnx.load_tensor(golden)).copy()
    values[1, 2, 3] += 1e-3
    onnx.save_tensor(numpy_helper.from_array(values, "y"), golden)
    for command in (["run", "copy/layernorm/skip-gamma"], ["corpus", "verify", "layernorm", "--corpus", "copy"]):
        done = epgate(*command)
        assert done.code == 1
        assert "at [1, 2, 3]" in done.stdout


def test_a_wrong_reference_is_caught_even_after_the_goldens_were_rebuilt_with_it(monkeypatch, tmp_path):
    ops = own_ops()
    gelu = ops["", "Gelu"]
    monkeypatch.setitem(ops, ("", "Gelu"), dataclasses.replace(gelu, function=lambda x, **_: gelu.function(x)))
    module = next(file for file in modules_of("gelu") if file.stem == "operators")
    assert "is not what the reference gives" in str(verify_module(bundled.CORPUS, module).problems)
    build_module(tmp_path, module)
    assert "Gelu disagrees for no stated reason" in str(verify_module(tmp_path, module).problems)


def test_the_generated_pages_are_current(real_grids):
    docs, generated = ROOT / "docs", pages(bundled.CORPUS)
    stale = [n for n, text in generated.items() if not (docs / n).is_file() or (docs / n).read_text("utf-8") != text]
    assert not stale, "run `epgate corpus pages`"
    left_over = {page.relative_to(docs).as_posix() for page in docs.glob("generated/**/*.md")} - set(generated)
    assert not left_over, "delete the pages of families that have no unreported bug left"


def test_a_person_can_browse_it():
    listing = epgate("corpus", "list", "layernorm", "-k", "simplified-bias")
    assert "layernorm/skip-simplified-bias  SkipSimplifiedLayerNormalization applies a bias" in listing.stdout
    page = epgate("corpus", "show", "layernorm/skip-simplified-bias").stdout
    for part in ("skip-simplified-drops-bias", "com.microsoft.SkipSimplified", "golden y: float32[2,3,8]"):
        assert part in page
    assert epgate("corpus", "show", "layernorm").code == 2
