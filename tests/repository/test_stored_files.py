"""What a user stored with epgate 0.1.0 still opens whole, and gives the same verdicts.

That release wrote the project under tests/data: two cases by `add`, a third whose golden was spoiled, the known issue
by `known update`, and the results of a `run` and of a `compare`.
"""

import json
import shutil
from pathlib import Path

import pytest

from epgate.builds.lane_files import load_lanes
from epgate.cases.own import find_cases
from epgate.cases.read import read_case
from epgate.config.project import load_project
from epgate.known.file import read_issues
from epgate.results.file import read_results
from support.command import ROOT, epgate, judged

RELEASE = "1.32.0"


@pytest.fixture(autouse=True)
def _in_the_stored_project(tmp_path):
    shutil.copytree(ROOT / "tests/data/stored-0.1.0", tmp_path, dirs_exist_ok=True)


def stored(name):
    return json.loads(Path(name).read_text())


def verdicts(rows):
    return {
        (row["case"], row["check"], row["level"]): (row["outcome"], row["expected"], row.get("regression", False))
        for row in rows
    }


def holds(new, old):
    """Whether every value of `old` is in `new`, which may have gained keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_the_configuration_the_cases_and_the_known_issues_open():
    project = load_project()
    assert load_lanes()["plain"].session == {"session.disable_prepacking": True}
    cases = {folder.name: read_case(folder) for folder in find_cases([], project)}
    assert list(cases) == ["cases/difference", "cases/every-other", "cases/swapped"]
    about = cases["cases/difference"].metadata
    assert (about.purpose, about.fixed_by, about.rtol, about.atol) == ("Sub subtracts.", (12345,), 1e-4, 1e-6)
    (issue,) = read_issues(*project.known)
    assert (issue.id, issue.has_reason) == ("cases-every-other-wrong", True)


def test_the_results_open_with_their_verdict():
    results = read_results(Path("results.json"))
    assert [row.outcome for row in results.results] == [row["outcome"] for row in stored("results.json")["results"]]
    assert (len(results.results), results.exit_code()) == (12, 1)


@pytest.mark.parametrize(("name", "code"), [("results.json", 1), ("comparison.json", 0)])
def test_a_report_of_them_loses_nothing(name, code):
    done = judged("report", name, "--html", "page.html", "--junit", "junit.xml", to="again.json")
    assert done.code == code, done.text
    assert [key for key, value in stored(name).items() if key != "epgate" and not holds(done.data[key], value)] == []
    assert "cases/swapped" in Path("page.html").read_text()


def test_a_new_run_gives_the_stored_verdicts():
    done = judged("run", "--build", RELEASE, "--strict", "-n", "0", to="new.json")
    assert (done.code, verdicts(done.rows)) == (1, verdicts(stored("results.json")["results"]))
    assert epgate("run", "--build", "plain", "-k", "not swapped", "-n", "0").code == 0


def test_the_stored_results_compare_with_a_new_run():
    """A `wrong` after a `wrong` that has no signature is still broken, and a pass that turns wrong is broken."""

    def changes(done):
        return {(change["case"], change["change"]) for change in done.data["changes"]}

    same = judged("compare", "results.json", RELEASE, "-n", "0", to="new.json")
    assert (same.code, changes(same)) == (0, {("cases/every-other", "still-broken"), ("cases/swapped", "still-broken")})

    base = stored("results.json")
    for row in base["results"]:
        if row["case"] == "cases/swapped":
            row.update(outcome="pass", detail="", regression=False)
    Path("passed.json").write_text(json.dumps(base))
    worse = judged("compare", "passed.json", RELEASE, "-n", "0", to="new.json")
    assert (worse.code, ("cases/swapped", "broken") in changes(worse)) == (1, True)
