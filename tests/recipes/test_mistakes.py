import numpy as np
import pytest

from epgate.recipes.build_case import build_case
from epgate.recipes.data import floats
from epgate.recipes.mistakes import mistake, twin_of, with_mistakes


def _added(*mistakes):
    return list(with_mistakes("add", "An Add", "y = Add(a, b)", {"a": floats(2, 3), "b": floats(3)}, *mistakes))


def test_a_refused_case_differs_from_its_twin_only_in_the_mistake():
    valid, refused = _added(mistake("longer", "`b` is longer than a row", b=floats(4), fixed_by=7))
    good, bad = build_case(valid), build_case(refused)

    assert (valid.name, refused.name, twin_of(refused.name)) == ("add-valid", "add-refused-longer", "add-valid")
    assert bad.model == good.model
    assert np.array_equal(bad.data_sets[0].inputs["a"], good.data_sets[0].inputs["a"])
    assert bad.data_sets[0].inputs["b"].shape == (4,)
    assert (bad.metadata.refused, bad.metadata.fixed_by, bad.data_sets[0].goldens) == (True, (7,), {})
    assert (good.metadata.refused, good.metadata.fixed_by) == (False, ())
    assert bad.metadata.purpose == "An Add is refused when `b` is longer than a row."


def test_only_the_sizes_that_a_mistake_changes_are_symbolic():
    valid, _ = _added(mistake("longer", "`b` is longer than a row", b=floats(4)))

    a, b = (value.type.tensor_type.shape.dim for value in valid.graph.input)

    assert [dim.dim_value for dim in a] == [2, 3]
    assert b[0].dim_param


@pytest.mark.parametrize("inputs", [{"c": floats(3)}, {"b": floats(1, 3)}, {"b": [1, 2, 3]}])
def test_a_mistake_that_would_never_reach_a_kernel_is_rejected(inputs):
    with pytest.raises(ValueError, match=r"add-refused-odd must give '[bc]' the type and the rank"):
        _added(mistake("odd", "it is odd", **inputs))
