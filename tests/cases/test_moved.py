import json
import shutil
import sys
from pathlib import Path

import pytest

from epgate.cases.moved import present_names
from epgate.cases.select import Generated, select
from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.results.file import read_results
from support.command import epgate

RELEASED, PRESENT = "hunted/maxpool-dilated-same-padding", "fusion/maxpool-dilated-same-padding"


def names(*paths, keyword=""):
    return {case.name for case in select(list(map(Path, paths)), keyword, generated=Generated.NONE).cases}


def test_a_released_name_selects_its_case_as_a_path_and_as_a_word():
    assert names(RELEASED) == names(bundled.CORPUS / RELEASED) == names(keyword=RELEASED) == {PRESENT}
    assert names("hunted") == names(keyword="hunted") == set(present_names().values())
    assert PRESENT in names("fusion") - names("fusion", keyword="not hunted")
    with pytest.raises(FileError, match="no such folder"):
        names("hunted/never-released")


def test_a_folder_of_the_user_comes_first():
    Path("hunted").mkdir()
    with pytest.raises(FileError, match="holds no case"):
        names("hunted")


def test_stored_results_and_accepted_changes_may_use_the_released_name():
    epgate("run", PRESENT, "--quick", "--json", "new.json")
    stored = json.loads(Path("new.json").read_text().replace(PRESENT, RELEASED))
    for row in stored["results"]:
        row.update(outcome="pass", expected=False, known=None, failure=None)
    Path("old.json").write_text(json.dumps(stored))
    broken = epgate("compare", "old.json", "new.json")
    assert (broken.code, PRESENT in broken.text) == (1, True)
    Path("accept.toml").write_text('[[issue]]\nreason = "Meant."\ncases = ["hunted/maxpool-*"]\noutcome = "wrong"\n')
    assert epgate("compare", "old.json", "new.json", "--accept", "accept.toml").code == 0


def test_an_entry_with_a_released_name_is_listed_and_can_be_closed():
    assert "pool-same-padding-ignores-dilations" in epgate("known", "list", "-k", RELEASED).text
    Path("known-issues.toml").write_text(
        '[[issue]]\nreason = "Once."\ncases = ["hunted/sum-of-scalars"]\noutcome = "wrong"\n'
    )
    assert epgate("run", "fusion/sum-of-scalars", "--quick", "--strict", "--json", "results.json").code == 1
    assert "closed" in epgate("known", "update", "results.json").text


def test_a_case_of_another_corpus_keeps_its_name():
    shutil.copytree(bundled.CORPUS / "fusion/sum-of-scalars", "corpus/hunted/sum-of-scalars")
    shutil.copy(bundled.CORPUS / "epgate-corpus.json", "corpus")
    epgate("run", "corpus", "--quick", "--json", "results.json")
    assert set(read_results(Path("results.json")).corpus.cases) == {"hunted/sum-of-scalars"}


def test_pytest_selects_by_a_released_name_too():
    pytest_ = [sys.executable, "-m", "pytest", bundled.SUITES / "test_outputs.py", "-p", "no:cacheprovider"]
    done = epgate("--quick", "--cases", "fusion/sum-of-scalars", "-k", "hunted", command=pytest_)
    assert (done.code, "1 passed" in done.text) == (0, True)
