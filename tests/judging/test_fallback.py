"""When a run counts as a fallback, and which of the CPU's known issues a provider shares."""

from pathlib import Path

import pytest

from epgate.cases.case import CaseFolder
from epgate.cases.read import read_case
from epgate.common.vocabulary import Level, Outcome
from epgate.judging.placement import fallback_in
from epgate.known.file import read_issues
from epgate.known.issue import Platform
from epgate.known.matching import KnownIssues
from epgate.results.schema import BuildRecord, Results, Row
from epgate.runtime.answers import Placement
from support.user_cases import case


@pytest.mark.parametrize(
    ("here", "on_the_cpu", "why"),
    [
        (["Sub", "Neg"], [], None),
        (["partition_1"], ["Neg", "Transpose"], None),
        (["Sub"], ["FusedNeg"], None),
        ([], ["Sub", "Neg"], "no node ran on EP"),
        ([], [], "no node ran on EP"),
        (["MemcpyFromHost", "Transpose"], ["Neg"], "no node ran on EP"),
        (["Neg"], ["Sub"], "Sub ran on CPU"),
        (["Sub"], ["Sub"], "Sub ran on CPU"),
        (["partition_1"], ["FusedSub"], "Sub may be in FusedSub, which ran on CPU"),
    ],
)
def test_a_case_about_sub(here, on_the_cpu, why):
    folder = case(Path("c"), "g (float[2,3] a, float[2,3] b) => (float[2,3] y) { n = Neg(a) y = Sub(n, b) }")
    (folder / "data.json").write_text('{"about": ["Sub"]}')
    placement = Placement("EP", frozenset(here), dict.fromkeys(on_the_cpu, "CPU"))
    fallback = fallback_in(placement, read_case(CaseFolder("c", folder)))
    assert (fallback and fallback.message) == why


@pytest.mark.parametrize(
    ("levels", "off_provider", "provider", "covered"),
    [
        (["all"], False, "EP", True),  # the optimizer's fault
        (["none", "all"], True, "EP", True),  # the CPU kernel's
        (["none", "all"], False, "EP", False),  # the provider's own
        (["all"], False, "", False),  # another runtime's
    ],
)
def test_a_provider_shares_only_the_faults_that_are_not_its_own(levels, off_provider, provider, covered):
    Path("k.toml").write_text(f'[[issue]]\nreason = "A bug."\ncases = "c"\noutcome = "wrong"\nlevels = {levels}')
    row = Row("c", "/c", "b", "outputs", Level.ALL, Outcome.WRONG, False, "", off_provider=off_provider)
    setting = Platform.of(BuildRecord("b", "lane", "1.20.0", provider=provider), ())
    [assessed] = KnownIssues(read_issues(Path("k.toml"))).assess([row], None, setting)
    assert (assessed.expected, assessed.regression, assessed.really_ran) == (covered, not covered, not covered)


def test_a_kept_contract_on_the_graph_is_no_proof_that_anything_ran():
    rewrite = Row("c", "/c", "b", "rewrites", Level.ALL, Outcome.PASS, False, "")
    fallback = Row("c", "/c", "b", "outputs", Level.ALL, Outcome.FALLBACK, True, "")
    builds = [BuildRecord("b", "lane", "1.20.0")]
    assert Results(builds=builds, results=[rewrite, fallback]).exit_code() == 2
    assert Results(builds=builds, results=[rewrite]).exit_code() == 0
