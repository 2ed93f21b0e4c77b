"""Known issues for which no upstream report was found, and their pages."""

import re
import shlex
import shutil

import pytest

from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.corpus.pages import pages
from support.command import ROOT, epgate

LEDGER = """
[[issue]]
id = "a-refusal"
reason = "It raises | at <once>."
searched = true
cases = ["toy/*"]
outcome = "error"
levels = ["basic", "all"]
versions = "<1.17.0"

[[issue]]
id = "ended-on-the-small-case"
reason = "It dies."
searched = true
cases = ["toy/small"]
outcome = "crash"
versions = "<1.16.0"

[[issue.also]]
cases = ["toy/large"]
versions = ">=1.16.0"

[[issue]]
id = "not-searched"
reason = "Nobody looked."
cases = ["toy/small"]
outcome = "wrong"
"""


@pytest.fixture
def corpus(tmp_path):
    shutil.copy(bundled.CORPUS / "epgate-corpus.json", tmp_path)
    shutil.copytree(bundled.CORPUS / "layernorm/skip-simplified-bias", tmp_path / "toy/small")
    shutil.copytree(bundled.CORPUS / "fusion/pad-maxpool-zeros-win", tmp_path / "toy/large")
    (tmp_path / "known-issues/tract").mkdir(parents=True)
    (tmp_path / "known-issues/toy.toml").write_text(LEDGER)
    return tmp_path


def test_a_searched_issue_is_shown_by_its_smallest_case_on_its_last_release(corpus):
    written = pages(corpus)
    _, crash, refusal = written["generated/unreported/cpu-toy.md"].split("\n## ")
    assert "epgate explain toy/large --build 1.3" in crash
    assert (
        "| error | 1.15.0 to 1.16.3 | basic, all | no report found | [toy/small](../../../corpus/toy/small) |"
        in refusal
    )
    assert "com.microsoft.SkipSimplifiedLayerNormalization" in refusal
    assert "epgate explain toy/small --build 1.16.3" in refusal
    assert "not-searched" not in written["generated/unreported.md"]
    assert r"It raises \| at \<once>. | no report found |" in written["generated/bugs.md"]
    assert "| Nobody looked. |  |" in written["generated/bugs.md"]


def test_another_lane_has_its_own_page_and_build(corpus):
    (corpus / "known-issues/tract/failures.toml").write_text(
        '[[issue]]\nreason = "Off."\nsearched = true\ncases = "toy/large"\noutcome = "wrong"\nlane = "tract"'
    )
    assert "epgate explain toy/large --build tract\n" in pages(corpus)["generated/unreported/tract-toy.md"]


def test_a_searched_issue_needs_a_case(corpus):
    shutil.rmtree(corpus / "toy/large")
    with pytest.raises(FileError, match="'ended-on-the-small-case' names no case"):
        pages(corpus)


@pytest.mark.parametrize("link", ['upstream = "https://example.org/1"', "fixed_by = 1"])
def test_no_report_found_contradicts_a_link(tmp_path, link):
    file = tmp_path / "known.toml"
    file.write_text(f'[[issue]]\nreason = "Off."\nsearched = true\n{link}\ncases = "a"\noutcome = "wrong"')
    result = epgate("known", "list", "--known", str(file))
    assert result.code == 2
    assert f"but `{link.split()[0]}` names one" in result.stderr


def test_a_published_command_explains_its_bug():
    entry = (ROOT / "docs/generated/unreported/cpu-fusion.md").read_text("utf-8").partition("## div-mul-integers\n")[2]
    result = epgate(*shlex.split(re.findall(r"^epgate (explain .*)", entry, re.MULTILINE)[0]))
    assert result.code == 0
    assert "DivMulFusion" in result.stdout
