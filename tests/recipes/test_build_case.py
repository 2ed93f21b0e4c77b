"""What a recipe may state beyond its graph and its inputs."""

import pytest

from epgate.cases.metadata import OutputTolerance
from epgate.recipes.build_case import build_case
from epgate.recipes.recipe import recipe


def test_a_refused_recipe_gets_no_goldens_and_need_not_be_valid():
    graph = "(x) => (float[2] y) { y = Softmax <axis = 7> (x) }"
    case = build_case(recipe("bad-axis", "", graph, {"x": [1.0, 2.0]}, about=["Softmax"], refused=True))
    assert [(list(each.inputs), each.goldens) for each in case.data_sets] == [(["x"], {})]
    assert (case.metadata.refused, case.metadata.rtol) == (True, None)


@pytest.mark.parametrize(
    ("stated", "words"),
    [({"refused": True}, "must type y"), ({"tolerances": {"z": OutputTolerance(0, 1)}}, "a tolerance for z")],
)
def test_a_recipe_that_contradicts_its_graph_fails(stated, words):
    with pytest.raises(ValueError, match=words):
        build_case(recipe("relu", "", "(x) => (y) { y = Relu(x) }", {"x": [1.0]}, about=["Relu"], **stated))
