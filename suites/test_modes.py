import pytest

from epgate.suite import Build, Case, Verdicts, judge_outputs


@pytest.mark.check("modes")
def test_every_way_of_use_gives_the_goldens(case: Case, build: Build, verdicts: Verdicts) -> None:
    """With threads, from bytes, saved and loaded again, and in each other mode, the outputs are the golden ones."""
    for run in build.run_modes(case):
        verdicts.record(run.level, judge_outputs(run, case), run.mode)
