"""Ranges of versions and the matching of known issues, held against their plain definitions."""

import unicodedata
from functools import cache
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from epgate.builds.lane_files import load_lanes
from epgate.builds.spec import parse_spec
from epgate.common.versions import in_range, parse_range
from epgate.common.vocabulary import Level, Outcome
from epgate.known.issue import Expectation, KnownIssue, Platform
from epgate.known.matching import KnownIssues
from epgate.results.schema import Row

# Few, so that a release often falls on an end, and 9 and 10 because text sorts them the other way.
releases = st.tuples(st.integers(1, 2), st.sampled_from([0, 9, 10]), st.integers(0, 1))
spaces = st.sampled_from(["", " "])
lanes = cache(load_lanes)


def dotted(release):
    return ".".join(map(str, release))


@given(releases, releases, releases, st.sampled_from(["", ".dev1", "rc2", "+cpu", ".post1"]), spaces, st.booleans())
def test_a_build_is_in_a_range_as_its_release_is(one, other, release, suffix, space, short):
    low, high = sorted([one, other])
    first, last, version = (dotted(each[:2] if short and not each[2] else each) for each in (low, high, release))
    for text, holds in {
        f"{first}{space}..{space}{last}": low <= release <= high,
        f"v{first}..latest": low <= release,
        f"{space}..{last}": release <= high,
        f">={space}{first},{space}<{last}": low <= release < high,
        f">{first}, !={last}": low < release != high,
        f"{first}{space}": release == low,
        space: True,
    }.items():
        assert in_range(version + suffix, text) == holds, text


@given(releases, releases, releases)
def test_a_range_means_the_same_after_build_and_in_a_known_issue(one, other, release):
    text = "..".join(map(dotted, sorted([one, other])))
    ends = parse_spec(text, lanes()).source
    assert in_range(dotted(release), text) == (ends.first <= Version(dotted(release)) <= ends.last)


@given(st.lists(st.sampled_from([*"<>=!~,.* v", "..", ">=", "1", "1.20", "rc1", "\u0661"]), max_size=6).map("".join))
def test_a_range_is_refused_or_means_the_same_as_the_bounds_that_an_update_writes_for_it(text):
    try:
        bounds = ", ".join(map(str, parse_range(text)))
    except ValueError as error:
        refusal = str(error)
        assert "is not a range" in refusal or "runs backwards" in refusal
    else:
        for version in ("0.9.0", "1.0.0", "1.20.0", "1.20.1", "2.0.0"):
            assert in_range(version, text) == in_range(version, bounds)


def matches(pattern, name):
    if pattern.startswith("*"):
        return any(matches(pattern[1:], name[skipped:]) for skipped in range(len(name) + 1))
    return pattern[:1] == name[:1] and (not pattern or matches(pattern[1:], name[1:]))


@given(st.text("ab/é[]?!.\\\n", min_size=1, max_size=6), st.data(), st.sampled_from(["NFC", "NFD"]))
def test_a_star_stands_for_any_text_and_nothing_else_is_special(name, data, form):
    pattern = "".join(data.draw(st.sampled_from([c, c, c, "*", f"*{c}", "", "?", f"[{c}]"])) for c in name)
    expectation = Expectation(cases=(unicodedata.normalize(form, pattern),), outcome=Outcome.WRONG)
    for spelled in (name, unicodedata.normalize("NFD", name)):
        assert expectation.names(spelled) == matches(pattern.rstrip("/"), name)


class Fact(NamedTuple):
    """What a failure is, and an entry that says so and one that does not."""

    key: str
    true: list
    false: list


FACTS = [
    Fact("cases", [("f/c",), ("*",), ("x", "f/*"), ("*/c",)], [("f",), ("f/c*d",), ("F/C",), ("c",)]),
    Fact("outcome", [Outcome.ERROR], [Outcome.CRASH, Outcome.WRONG]),
    Fact("lane", ["mine", "cpu"], ["openvino"]),
    Fact("versions", ["", ">=1.20", "1.20.1"], ["<1.20.1", "1.20", "1.21.."]),
    Fact("cpu", [(), ("avx2",), ("!avx512_vnni",)], [("!avx2",), ("avx2", "avx512_vnni")]),
    Fact("check", ["outputs"], ["rewrites"]),
    Fact("levels", [tuple(Level), (Level.ALL,)], [(Level.NONE, Level.BASIC)]),
    Fact("message", ["", "no bias"], ["No Bias", "no.bias"]),
    Fact("reason", ["It drops it."], ["", "TODO"]),
    Fact("corpus", [None, "/corpus"], ["/other"]),
]


@st.composite
def entries(draw):
    untrue = draw(st.sets(st.sampled_from([fact.key for fact in FACTS]), max_size=1))
    return not untrue, {f.key: draw(st.sampled_from(f.false if f.key in untrue else f.true)) for f in FACTS}


@given(st.lists(entries(), min_size=1, max_size=3))
def test_a_failure_is_covered_by_an_entry_that_is_true_in_every_key(drawn):
    issues = []
    for number, (_, keys) in enumerate(drawn):
        own = {key: keys.pop(key) for key in ("reason", "corpus")}
        issues.append(KnownIssue(id=str(number), file="k.toml", expectations=(Expectation(**keys),), **own))
    row = Row("f/c", "/corpus/x/y", "b", "outputs", Level.ALL, Outcome.ERROR, False, "it has no bias")
    (row,) = KnownIssues(issues).assess([row], "/corpus", Platform(("mine", "cpu"), "1.20.1.dev1", ("avx2",)))
    true = [str(number) for number, (is_true, _) in enumerate(drawn) if is_true]
    assert (row.known in (true or [None]), row.expected, row.regression) == (True, bool(true), not true)
