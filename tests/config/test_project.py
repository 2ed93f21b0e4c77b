"""A user's own project: `epgate.toml` or `[tool.epgate]`, and the commands that honour it."""

import shutil
import sys
from pathlib import Path

import pytest

from epgate.builds.lane_files import load_lanes
from epgate.cases.select import select_cases
from epgate.common.errors import FileError
from epgate.config.project import Project, load_project
from epgate.known.file import users_files
from support.command import epgate, judged
from support.user_cases import A, case

SETTINGS = 'cases = ["models/gate"]\ncorpus = false\nknown = "ci/known.toml"\n'
LANE = '[lanes.mine]\nextends = "cpu"\n'
ISSUE = '[[issue]]\nid = "ours"\nreason = "It subtracts."\ncases = ["models/gate/deep/bad"]\noutcome = "wrong"\n'
NAMES = ["models/gate/deep/bad", "models/gate/good"]


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "repository"
    case(root / "models/gate/good")
    case(root / "models/gate/deep/bad", outputs={"y": A})
    for folder in (".git", "ci"):
        (root / folder).mkdir()
    (root / "ci/known.toml").write_text(ISSUE)
    (root / "epgate.toml").write_text(SETTINGS + LANE)
    return root


def names(*paths, config=None):
    return [found.name for found in select_cases([Path(path) for path in paths], "", config)]


def test_a_case_has_one_name_however_it_is_reached(project, tmp_path, monkeypatch):
    Path("link").symlink_to(project)
    assert names(config=project / "epgate.toml") == names("link/models", config=project / "epgate.toml") == NAMES
    monkeypatch.chdir(project)
    assert names() == names(".") == names("models/gate") == names("models", tmp_path / "link") == NAMES
    monkeypatch.chdir("models/gate/deep")
    assert names() == names("..") == names("models/gate") == NAMES
    assert names(".") == names("bad") == names("bad/model.onnx") == names(NAMES[0]) == NAMES[:1]
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "another machine"))
    assert names() == NAMES


def test_cases_outside_the_project_are_named_from_their_folder(project, monkeypatch):
    Path("other").mkdir()
    Path("other/epgate.toml").write_text('cases = "../repository/models/gate"\ncorpus = false')
    monkeypatch.setenv("EPGATE_CONFIG", "other/epgate.toml")
    assert names() == ["gate/deep/bad", "gate/good"]


def test_naming_cases_adds_to_the_corpus_and_renames_none_of_it():
    bundled = names()
    case(Path("cases", bundled[0]))
    Path("epgate.toml").write_text('cases = "cases"')
    assert names() == [*bundled, f"cases/{bundled[0]}"]
    case(Path(bundled[0]))
    Path("epgate.toml").write_text(f'cases = "{Path(bundled[0]).parent}"')
    with pytest.raises(FileError, match="would both be called"):
        names()


def test_pyproject_says_the_same_and_both_at_once_is_refused(project, monkeypatch):
    monkeypatch.chdir(project / "ci")
    (project / "pyproject.toml").write_text(f"[tool.epgate]\n{SETTINGS}{LANE.replace('[', '[tool.epgate.')}")
    with pytest.raises(FileError, match=r"epgate.toml: and \[tool.epgate\] in .*pyproject.toml both"):
        load_project()
    (project / "epgate.toml").unlink()
    assert (names(), users_files([]), "mine" in load_lanes()) == (NAMES, [project / "ci/known.toml"], True)


@pytest.mark.parametrize("content", [b'[project]\ndependencies = ["epgate"]', b"[broken\n# [tool.epgate]", b"\xff\xd8"])
def test_a_pyproject_without_our_table_changes_nothing(content, project, monkeypatch):
    monkeypatch.chdir(project / "ci")
    Path("pyproject.toml").write_bytes(content)
    assert names() == NAMES


def test_the_search_ends_at_the_repositorys_root_and_before_a_folder_that_is_anyones(project, monkeypatch):
    monkeypatch.chdir(project / "ci")
    Path(".git").write_text("gitdir: elsewhere")
    assert load_project() == Project()
    Path(".git").unlink()
    project.chmod(0o1777)
    assert load_project() == Project()


def test_known_issues_lie_in_the_working_folder_or_beside_the_file(project, monkeypatch):
    (project / "epgate.toml").write_text(LANE)
    monkeypatch.chdir(project / "ci")
    assert users_files([]) == []
    (project / "known-issues.toml").touch()
    assert users_files([]) == [project / "known-issues.toml"]
    Path("known-issues.toml").touch()
    assert users_files([]) == [Path("known-issues.toml")]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("epgate.toml", 'case = "a"', "unknown key 'case'. Did you mean cases?"),
        ("epgate.toml", 'known-issues = "a"', "Did you mean known?"),
        ("epgate.toml", "cases = [3]", "Expected `str`, got `int` - at `cases[0]`"),
        ("epgate.toml", 'cases = "my\\tests"', "write paths with `/`"),
        ("epgate.toml", 'corpus = "no"', "Expected `bool`, got `str` - at `corpus`"),
        ("epgate.toml", "corpus = false", "nothing to run"),
        ("epgate.toml", LANE + 'cases = "a"', "move it above [lanes.mine]"),
        ("epgate.toml", 'cases = "repositry"', "does not exist. Did you mean repository?"),
        ("epgate.toml", 'known = "gone.toml"', "`known` names"),
        ("pyproject.toml", "[tool.epgate]\nlane = 1", "[tool.epgate]: has the unknown key 'lane'. Did you mean lanes?"),
        ("pyproject.toml", "[tool.epgate]\ncases = [", "is not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(file, content, cause, project):
    Path(file).write_text(content)
    with pytest.raises(FileError) as raised:
        users_files([]) or names()
    assert str(raised.value).startswith(f"{file}: ")
    assert cause in str(raised.value)


def test_the_commands_honour_it(project, tmp_path, monkeypatch):
    build, config = f"mine@{sys.executable}", ["--config", project / "epgate.toml"]
    stored = judged("run", "--build", build, "--level", "all", *config, to=tmp_path / "stored.json")
    assert (stored.code, [(row["case"], row["expected"]) for row in stored.rows]) == (
        0,
        [*zip(NAMES, [1, 0], strict=True)],
    )
    assert "It subtracts." in epgate("known", "list", "-k", "ours", *config).stdout

    case(project / "models/gate/linked").joinpath("data.json").write_text('{"fixed_by": [99999]}')
    monkeypatch.chdir(project / "models/gate")
    Path("picks.txt").write_text("#99999")
    done = judged("compare", tmp_path / "stored.json", build, "deep", "--level", "all", "--picks", "picks.txt")
    assert [(row["case"], row["change"]) for row in done.data["changes"]] == [(NAMES[0], "still-broken")]
    assert [(pick["status"], pick["cases"]) for pick in done.data["picks"]] == [("not-run", ["models/gate/linked"])]

    (project / "ci/known.toml").write_text("")
    assert judged("run", NAMES[0], "--build", build).code == 1
    assert epgate("known", "update", "results.json").code == 0
    assert NAMES[0] in (project / "ci/known.toml").read_text()
