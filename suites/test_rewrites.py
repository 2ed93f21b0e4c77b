import pytest

from epgate.suite import Build, Case, Verdicts, judge_rewrites, rewrite_contracts


@pytest.mark.check("rewrites", where=rewrite_contracts)
def test_the_optimized_graph_keeps_its_contract(case: Case, build: Build, verdicts: Verdicts) -> None:
    """The optimizer fuses what it should and leaves alone what it must. A lost fusion shows in no output."""
    contracts = rewrite_contracts(case.metadata, build.lane)
    for optimized in build.optimize(case, contracts.keys()):
        verdicts.record(optimized.level, judge_rewrites(optimized, contracts[optimized.level], case))
