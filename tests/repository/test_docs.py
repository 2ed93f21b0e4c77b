"""The manual holds: its links lead somewhere, and a newcomer who follows the page on developing gets what it says."""

import re
import runpy
import shutil
import tomllib
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from epgate.cases.index import read_index
from epgate.common import bundled
from epgate.engine.suites import suite_files
from epgate.runtime.kernels import KernelKey
from support.command import ROOT, epgate, judged

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("corpus/*/README.md")]
DEVELOPMENT = (ROOT / "docs/development.md").read_text("utf-8")


def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def links_in(tokens):
    inline = (child for token in tokens for child in token.children or ())
    return [link for child in inline if (link := child.attrs.get("href") or child.attrs.get("src"))]


def anchors_in(tokens):
    titles = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    parsed = {page: tokens_of(page) for page in PAGES}
    anchors = {page: anchors_in(tokens) for page, tokens in parsed.items()}
    links = [(page, link) for page, tokens in parsed.items() for link in links_in(tokens) if "://" not in link]
    assert links
    broken = []
    for page, link in links:
        path, _, anchor = unquote(link).partition("#")
        target = (page.parent / path).resolve() if path else page
        if not target.exists() or (anchor and anchor not in anchors.get(target, ())):
            broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert not broken


def test_the_readme_links_every_page():
    linked = {link.partition("#")[0] for link in links_in(tokens_of(ROOT / "README.md"))}
    assert not {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - linked


def test_the_readme_counts_what_the_generated_pages_count():
    readme = (ROOT / "README.md").read_text("utf-8")
    coverage, bugs = ((ROOT / "docs/generated" / name).read_text("utf-8") for name in ("coverage.md", "bugs.md"))
    assert re.search(r"\[([\d,]+) cases\]", readme)[1] == re.search(r"\| all \| ([\d,]+)", coverage)[1]
    told_apart = r"tells apart (\d+) of \D+(\d+)"
    assert re.search(told_apart, readme).groups() == re.search(told_apart, bugs).groups()
    ran = {KernelKey.parse(key)[:2] for key in read_index(bundled.CORPUS).kernels}
    assert f"{len(ran)} of the " in readme


def test_the_manual_has_the_layers_that_are_enforced_and_names_real_files():
    enforced = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]["layers"]
    table = DEVELOPMENT.partition("## Layers")[2].partition("\n## ")[0]
    assert [" | ".join(re.findall(r"\w+", cell)) for cell in re.findall(r"(?m)^\| (`.*?) \|", table)] == enforced
    named = re.findall(r"`([a-z_/]+/(?:[a-z_]+\.py)?)`", DEVELOPMENT)
    places = (ROOT, ROOT / "src/epgate")
    assert not [name for name in named if "clip" not in name and not any((at / name).exists() for at in places)]


@pytest.mark.parametrize(("check", "file"), suite_files().items(), ids=list(suite_files()))
def test_each_suite_is_marked_with_the_name_of_its_file(check, file):
    tests = [function for name, function in runpy.run_path(file).items() if name.startswith("test")]
    marks = [mark for function in tests for mark in getattr(function, "pytestmark", ()) if mark.name == "check"]
    assert (len(tests), [mark.args[0] for mark in marks]) == (1, [check])


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy with no case, and with each file that the page on developing shows."""
    for folder in ("src", "suites"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    Path("corpus/known-issues").mkdir(parents=True)
    shutil.copy(ROOT / "corpus/epgate-corpus.json", "corpus")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", DEVELOPMENT, re.DOTALL):
        Path(name).parent.mkdir(exist_ok=True)
        with Path(name).open("a") as file:
            file.write(f"\n{text}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "src"))


@pytest.mark.usefixtures("checkout")
def test_a_family_a_lane_and_a_check_can_be_added_as_the_page_says():
    for command in ("build", "verify", "spoil"):
        done = epgate("corpus", command, "clip")
        assert done.code == 0, done.text
    done = judged("run", "clip", "--build", "cpu", "--build", "cpu-no-prepack")
    assert done.code == 0, done.text
    assert {row["check"] for row in done.rows} == {"outputs", "modes", "rewrites", "size"}
    assert [build["lane"] for build in done.data["builds"]] == ["cpu", "cpu-no-prepack"]


@pytest.mark.usefixtures("checkout")
def test_a_report_is_one_file_and_one_line_and_is_withdrawn_like_any_other():
    assert judged("run", ROOT / "src/epgate/probe", "--text-summary", "summary.txt").code == 0
    assert epgate("compare", "results.json", "results.json", "--text-summary", "compared.txt").code == 0
    assert Path("compared.txt").read_text() == "exit 0\n"
    assert epgate("report", "no-such.json", "--text-summary", "summary.txt").code == 2
    assert Path("summary.txt.previous").read_text() == "exit 0\n"
    assert Path("summary.txt").read_text().startswith("exit 2\nnot judged: the command ended")


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize(
    ("right", "slip", "said"),
    [("def recipes", "def recipe_list", "no module has a function"), ("=> (y)", "(y)", "bounds.py: the graph of")],
)
def test_a_slip_in_a_new_family_is_named_and_never_green(right, slip, said):
    module = Path("src/epgate/recipes/families/clip/bounds.py")
    module.write_text(module.read_text().replace(right, slip))
    done = epgate("corpus", "verify", "clip")
    assert done.code == 2
    assert said in done.stderr
