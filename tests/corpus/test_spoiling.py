"""The tolerances bite: the gate notices a case that is spoiled as a real bug would spoil it."""

import numpy as np
import pytest

from epgate.cases.read import read_case
from epgate.corpus.spoil import spoil
from epgate.engine.plan import make_plan
from epgate.engine.request import Request
from epgate.recipes.catalog import family_names
from support.command import epgate

WHAT_BREAKS = {
    "shape": ["an index off by one", "edges for padding", "the first run's inputs kept"],
    "dds": ["an index off by one", "half-pixel for asymmetric", "the wrong order"],
    "resize": ["half-pixel for asymmetric", "nearest for linear"],
    "gelu": ["tanh for erf", "a dropped bias"],
    "dql": ["a zero point off by one", "a range of 256 for 255", "a dropped bias"],
    "layernorm": ["a dropped bias", "the first run's inputs kept"],
    "qdq": ["a zero point off by one"],
    "models": ["tanh for erf", "a dropped bias", "half-pixel for asymmetric", "a zero point off by one"],
}


@pytest.mark.parametrize("family", family_names())
def test_the_gate_notices(family):
    # Float16 cannot resolve the finest of these faults.
    plan = make_plan(Request(keyword=f"{family}/ and not fp16"), print)
    spoiling = spoil(plan.cases, plan.builds[0].installation, plan.timeout, lambda *_: None)
    for spoiler in ["goldens of zeros", *WHAT_BREAKS.get(family, [])]:
        assert spoiling.noticed[family, spoiler] > 0.75 * spoiling.tried[family, spoiler], spoiler

    # A case may be there for the shape of an empty result, or for a zero. Any other must be able to fail.
    for case in (read_case(folder) for folder in plan.cases if folder.name in spoiling.never_failing):
        assert not any(np.any(golden) for each in case.data_sets for golden in each.goldens.values()), case.folder.name


def test_spoiling_only_cases_that_fail_anyway_is_not_green(brought):
    failing = next(folder for folder in sorted((brought / "fails").iterdir()) if epgate("run", folder).code == 1)
    done = epgate("corpus", "spoil", failing)
    assert done.code == 2
    assert "nothing was spoiled" in done.stderr
