"""The committed cases that must be refused, and those with session entries, pass for the reason that they state."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest

from epgate.cases.discover import discover
from epgate.cases.read import read_case
from epgate.common import bundled
from epgate.recipes.mistakes import twin_of
from support.command import judged


def _folders_with(key):
    return [path.parent for path in bundled.CORPUS.glob("*/*/data.json") if key in json.loads(path.read_bytes())]


def _read(path):
    (folder,) = discover([path])
    return read_case(folder)


@pytest.fixture(scope="module")
def refused():
    return _folders_with("refused")


def test_each_of_the_five_families_has_cases_that_must_be_refused(refused):
    counts = Counter(path.parent.name for path in refused)

    assert min(counts[family] for family in ("shape", "dds", "resize", "gelu", "dql")) >= 10


def test_every_refused_case_has_a_valid_twin_with_the_same_model_and_other_inputs(refused):
    for path in refused:
        case, twin = _read(path), _read(path.with_name(twin_of(path.name)))
        (bad,), (good,) = case.data_sets, twin.data_sets
        changed = [name for name, value in good.inputs.items() if not np.array_equal(value, bad.inputs[name])]

        assert case.model == twin.model, path
        assert not twin.metadata.refused, path
        assert (bool(good.goldens), bool(bad.goldens)) == (True, False), path
        assert 1 <= len(changed) <= 2, path


def test_a_case_with_session_entries_breaks_its_contract_without_them(tmp_path):
    folders = _folders_with("session")
    for folder in folders:
        copy = shutil.copytree(folder, tmp_path / "cases" / folder.name)
        metadata = json.loads((copy / "data.json").read_bytes())
        del metadata["session"]
        (copy / "data.json").write_text(json.dumps(metadata))

    rows = judged("run", tmp_path / "cases", "--check", "rewrites").rows

    assert folders
    assert {row["case"].rpartition("/")[2] for row in rows if row["outcome"] == "wrong"} == {f.name for f in folders}
