"""A failure that does not repeat, or that another case brings on, is `flaky`, and is never a pass."""

import shlex
from pathlib import Path

import psutil
import pytest

from support.command import epgate, judged
from support.faults import accident_prone_python, loads_of
from support.user_cases import A, case


@pytest.fixture
def python(tmp_path):
    return accident_prone_python(tmp_path / "build")


def run(python, names, *options):
    for name in names.split():
        case(Path("cases", name))
    return judged("run", "cases", "--build", python, "-n", 0, *options)


def failures(done):
    return {row["case"]: row for row in done.rows if row["outcome"] != "pass"}


def test_a_failure_that_does_not_repeat_is_flaky(python):
    names = "a garbage-at-all garbage-at-none-once segfault-at-basic-once z"
    done = run(python, names, "--junit", "junit.xml", "--markdown", "report.md", "--html", "report.html")
    found = failures(done)
    assert (done.code, done.outcomes().count("pass")) == (1, 17)
    assert [row["outcome"] for row in found.values()] == ["wrong", "flaky", "flaky"]
    assert found["garbage-at-none-once"]["detail"].startswith("wrong once, then pass in a fresh worker: test_data_set")
    assert [row.get("first") for row in found.values()] == [None, "wrong", "crash"]
    assert "SIGSEGV" in found["segfault-at-basic-once"]["detail"]
    assert not any("after" in row or "unconfirmed" in row for row in done.rows)
    assert loads_of("cases/z") == 5  # each level, and the fingerprint
    for text in (done.text, *(Path(name).read_text() for name in ("junit.xml", "report.md", "report.html"))):
        assert "flaky" in text


@pytest.mark.parametrize("forks", [True, False])
def test_a_crash_is_traced_to_the_case_that_corrupted_the_worker(python, forks):
    if not forks:
        python.with_name("never-fork").touch()
    between = "3 4 5 6 7" if forks else ""
    done = run(python, f"1 2-corrupt-at-none {between} 8-fragile-at-all 9-fragile-at-all")
    [row] = failures(done).values()
    assert (done.code, row["case"], row["outcome"]) == (1, "8-fragile-at-all", "flaky")
    assert row["after"] == ["2-corrupt-at-none"]
    assert row["detail"].startswith("pass alone, but crash after 2-corrupt-at-none in the same worker")
    if forks:
        again = judged(*shlex.split(row["repeat"])[1:])
        assert (again.code, len(again.rows), failures(again)[row["case"]]["after"]) == (1, 8, row["after"])


def test_a_failure_may_take_two_earlier_cases(python):
    done = run(python, "1-spoil-at-all 2 3-corrupt-at-all 4 5-delicate-at-all", "--level", "all")
    assert failures(done)["5-delicate-at-all"]["after"] == ["1-spoil-at-all", "3-corrupt-at-all"]


@pytest.mark.skipif(not psutil.LINUX, reason="the accident needs the worker's way of waiting there")
def test_a_death_between_two_cases_is_traced_to_the_first(python):
    [row] = failures(run(python, "1 2-abort_when_idle-at-all 3 4", "--level", "all")).values()
    assert (row["case"], row["outcome"], row["after"]) == ("3", "flaky", ["2-abort_when_idle-at-all"])
    assert "SIGABRT" in row["detail"]


def test_a_failure_by_chance_is_not_put_down_to_an_earlier_case(python):
    case(Path("cases/2-garbage-at-all-mostly"))
    Path("cases/2-garbage-at-all-mostly/times").write_text("..")  # it fails, passes alone, and fails after `1`
    [row] = failures(run(python, "1", "--level", "all")).values()
    assert (row["outcome"], row.get("after")) == ("flaky", None)


def test_known_issues_cover_flaky_rows_and_what_they_cover_runs_once(python):
    entry = '[[issue]]\nreason = "A race."\ncases = ["{}"]\noutcome = "{}"\nintermittent = true\n'
    covered = {"abort-at-all": "crash", "garbage-at-all-mostly": "flaky", "garbage-at-all-once": "wrong"}
    Path("known.toml").write_text("".join(entry.format(*pair) for pair in covered.items()))
    done = run(python, " ".join(covered), "--known", "known.toml", "--strict", "--level", "all")
    assert (done.code, done.outcomes()) == (0, list(covered.values()))
    assert loads_of("cases/garbage-at-all-once") == 1


def test_compare_and_bisect_take_flaky_for_a_failure(python, tmp_path):
    steady = accident_prone_python(tmp_path / "steady")
    steady.with_name("sitecustomize.py").unlink()
    folder = case(Path("cases/garbage-at-all-once"))
    done = judged("compare", steady, python, "cases")
    assert (done.code, [change["change"] for change in done.data["changes"]]) == (1, ["broken"])
    (folder / "times").unlink()
    [transition] = judged("bisect", "cases", "--build", steady, "--build", python).data["transitions"]
    assert (transition["change"], transition["outcome"]) == ("broken", "flaky")
    (folder / "times").unlink()
    assert "and then passed" in epgate("explain", folder, "--build", python).text


def test_a_build_that_fails_everywhere_is_not_run_twice_everywhere(python):
    folders = [case(Path("cases", f"{number:03}"), outputs={"y": A}) for number in range(105)]
    done = run(python, "", "--level", "none", "--junit", "a.xml")
    assert (done.code, set(done.outcomes())) == (1, {"wrong"})
    assert list(map(loads_of, folders)) == [2] * 100 + [1] * 5
    assert [row.get("unconfirmed", False) for row in done.rows] == [False] * 100 + [True] * 5
    assert "unconfirmed: it was not run again" in Path("a.xml").read_text()
