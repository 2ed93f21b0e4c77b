"""`compare` sees a failure get worse, and is not fooled by a base that is unsteady."""

import json
from pathlib import Path

import pytest

from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import A, case

SLIGHTLY = "outputs = [y * 1.002 for y in outputs]"
GARBAGE = "outputs = [np.full((7, 7), np.nan) for y in outputs]"
JUNK = "outputs = [y * 10.0 ** next(JUNK) for y in outputs]"


@pytest.fixture
def build(tmp_path):
    """Makes a build that has a fault in the case `neg`, and passes the case `sub`."""
    case(Path("cases/neg"), "g (float[2,3] x) => (float[2,3] y) { y = Neg(x) }", {"x": A}, {"y": -A})
    case(Path("cases/sub"))
    return lambda name, fault, **more: faulty_python(tmp_path / name, after_run=f"if 'x' in feeds: {fault}", **more)


def compare(base, candidate, *more):
    return judged("compare", base, candidate, "cases", "--level=all", *more)


def changes(done):
    return done.code, [row["change"] for row in done.data["changes"]]


@pytest.mark.parametrize(
    ("base", "candidate", "expected"),
    [
        ("raise RuntimeError('boom')", GARBAGE, (1, ["broken"])),
        (SLIGHTLY, GARBAGE, (1, ["broken"])),
        (SLIGHTLY, "outputs = [y * 3 for y in outputs]", (1, ["broken"])),
        (GARBAGE, "raise RuntimeError('boom')", (0, ["still-broken"])),
        (GARBAGE, GARBAGE, (0, ["still-broken"])),
    ],
)
def test_a_failure_that_gets_worse_is_broken(base, candidate, expected, build):
    assert changes(compare(build("base", base), build("candidate", candidate))) == expected


def test_a_real_release_that_turns_an_error_into_wrong_values_is_broken():
    assert epgate("compare", "1.30.0", "1.31.0", "resize/transposed-crop-cubic", "--quick").code == 1


def test_junk_that_differs_from_run_to_run_is_not_worse(build):
    counter = "JUNK = (os.path.getsize('runs') for _ in iter(lambda: open('runs', 'ab', 0).write(b'.'), 0))"
    base, candidate = (build(name, JUNK, at_import=counter) for name in ("base", "candidate"))
    assert changes(compare(base, candidate, "-n0")) == (0, ["still-broken"])


def test_a_base_that_is_killed_once_is_run_again(build):
    base = build("base", "os.path.exists('once') or (open('once', 'w'), os.kill(os.getpid(), 9))")
    done = compare(base, build("candidate", "raise RuntimeError('boom')"))
    assert (changes(done), done.data["changes"][0]["base"]) == ((1, ["broken"]), "pass")


def test_a_base_that_stays_flaky_cannot_be_judged_and_a_flaky_candidate_is_broken(build):
    flaky = build("flaky", "open('runs', 'ab', 0).write(b'.'); os.path.getsize('runs') % 2 and os.abort()")
    steady = build("steady", "pass")
    done = compare(flaky, steady)
    assert (done.code, "the base is flaky on neg" in done.stdout) == (2, True)
    assert Path("runs").stat().st_size == 2 * (1 + 5)
    assert changes(compare(steady, flaky)) == (1, ["broken"])


def test_a_comparison_in_which_nothing_passes_is_not_green(build):
    done = compare(build("base", GARBAGE), build("candidate", GARBAGE), "-k", "neg")
    assert (done.code, "nothing passes on either side" in done.stdout) == (2, True)


def test_wrong_after_a_stored_wrong_with_no_signature_is_still_broken_with_a_note(build):
    stored = judged("run", "cases", "--level=all", "--build", build("base", SLIGHTLY)).data
    for row in stored["results"]:
        row.pop("failure", None)
    Path("old.json").write_text(json.dumps(stored))
    done = compare("old.json", build("candidate", GARBAGE))
    assert (changes(done), "no signatures" in done.stdout) == ((0, ["still-broken"]), True)
