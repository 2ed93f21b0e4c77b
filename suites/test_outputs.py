import pytest

from epgate.suite import Build, Case, Verdicts, judge_outputs


@pytest.mark.check("outputs")
def test_outputs_match_the_goldens(case: Case, build: Build, verdicts: Verdicts) -> None:
    """At every optimization level, every data set gives the golden outputs."""
    for run in build.run(case):
        verdicts.record(run.level, judge_outputs(run, case))
