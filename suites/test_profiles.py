import pytest

from epgate.suite import Build, Case, Verdicts, judge_outputs, profile_options


@pytest.mark.check("profiles", where=profile_options)
def test_explicit_shape_profiles_give_the_goldens(case: Case, build: Build, verdicts: Verdicts) -> None:
    """A provider that is told each input's min, opt and max ahead of time is right at all three."""
    for run in build.run(case, profile_options(case.metadata, build.lane)):
        verdicts.record(run.level, judge_outputs(run, case))
