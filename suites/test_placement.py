import pytest

from epgate.suite import Build, Case, Verdicts, judge_placement, placement_contracts


@pytest.mark.check("placement", where=placement_contracts)
def test_ops_run_where_they_must(case: Case, build: Build, verdicts: Verdicts) -> None:
    """Under a contract's provider options, some ops are on the provider, others off it, and the outputs are right."""
    for contract in placement_contracts(case.metadata, build.lane):
        for run in build.run(case, contract.options):
            verdicts.record(run.level, judge_placement(run, contract, case))
