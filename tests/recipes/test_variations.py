"""Each variation gives a valid case that does what its name says, and that ONNX Runtime gets right."""

from pathlib import Path

import numpy as np
import pytest

from epgate.cases.write import case_files, write_files
from epgate.model.graph import graphs_in
from epgate.recipes import variations as v
from epgate.recipes.build_case import build_case
from epgate.recipes.data import floats
from epgate.recipes.recipe import recipe
from support.command import judged

FEED = {"x": floats(1, 2, 3, 4), "z": floats(1, 2, 3, 4)}
BASE = recipe(
    "base",
    "A sum of products.",
    "(x, z) => (y) { p = Mul(x, w)  q = Add(p, z)  r = Concat <axis = 1> (q, q)  y = ReduceSum(r, axes) }",
    FEED,
    FEED,
    constants={"w": floats(4), "axes": [2]},
    about=["Mul"],
)


def ops(case):
    return [node.op_type for graph in graphs_in(case.model.graph) for node in graph.node]


def inputs(case):
    return [value.name for value in case.model.graph.input]


def golden(case, name="y", data_set=0):
    return case.data_sets[data_set].goldens[name]


def dims(case):
    return [dim.dim_value or "?" for dim in case.model.graph.input[0].type.tensor_type.shape.dim]


def unchanged(case, name="y"):
    return np.array_equal(golden(case, name), golden(build_case(BASE)))


EFFECTS = [
    (v.constant("z"), lambda c: inputs(c) == ["x"] and unchanged(c)),
    (v.fed("w"), lambda c: inputs(c) == ["x", "z", "w"] and unchanged(c)),
    (v.overridable("z"), lambda c: [list(d.inputs) for d in c.data_sets] == [["x"], ["x", "z"]] and unchanged(c)),
    (v.overridable("w", [1, 2, 3, 4]), lambda c: c.data_sets[1].inputs["w"].tolist() == [1, 2, 3, 4] and unchanged(c)),
    (v.same_value("x", "z"), lambda c: inputs(c) == ["x"] and not unchanged(c)),
    (v.tapped("p"), lambda c: golden(c, "p").shape == (1, 2, 3, 4)),
    (v.second_reader("p"), lambda c: golden(c, "p_read").min() >= 0),
    (v.read_in_branch("p"), lambda c: "If" in ops(c) and golden(c, "p_chosen").shape == (1, 2, 3, 4)),
    (v.in_type(np.float16), lambda c: golden(c).dtype == np.float16),
    (v.at_opset(18), lambda c: (c.model.opset_import[0].version, c.model.ir_version) == (18, 8)),
    (v.symbolic("x", axes=[0, -1]), lambda c: dims(c) == ["?", 2, 3, "?"]),
    (v.empty("x", "z"), lambda c: [d.goldens["y"].size for d in c.data_sets] == [16, 0, 16]),
    (v.size_one("x", axis=1), lambda c: dims(c) == [1, 1, 3, 4]),
    (v.scalar("x", "w"), lambda c: dims(c) == [] and not c.model.graph.initializer[0].dims),
    (v.at_rank(5, "w"), lambda c: golden(c).ndim == 5),
    (v.negative_axes(), lambda c: c.model.graph.node[2].attribute[0].i == -3 and unchanged(c)),
    (v.after_transpose("x"), lambda c: dims(c) == [1, 3, 4, 2] and unchanged(c)),
    (v.before_transpose("y"), lambda c: golden(c).shape == (1, 1, 4, 4)),
    (v.between_transposes(), lambda c: ops(c)[0] == ops(c)[-1] == "Transpose"),
    (v.after_cast("x", np.float16), lambda c: ops(c)[0] == "Cast" and unchanged(c)),
    (v.before_cast("y", np.float64), lambda c: golden(c).dtype == np.float64),
    (v.after_conv("x"), lambda c: "Conv" in ops(c) and not unchanged(c)),
    (v.before_conv("y", 16), lambda c: golden(c).shape == (1, 16, 1, 4)),
    (v.after_qdq("x", np.int8), lambda c: "QuantizeLinear" in ops(c) and not unchanged(c)),
    (v.before_qdq("y"), lambda c: np.all(golden(c) * 32 % 1 == 0)),
    (v.in_branch(), lambda c: ops(c)[0] == "If" and c.model.graph.initializer and unchanged(c, "y_outer")),
    (v.in_branch(own_constants=True), lambda c: not c.model.graph.initializer and unchanged(c, "y_outer")),
    (v.in_loop(), lambda c: golden(c, "y_outer").shape == (2, 1, 4, 1, 4)),
]


@pytest.mark.parametrize(("variation", "effect"), EFFECTS, ids=[variation.suffix for variation, _ in EFFECTS])
def test_a_variation_has_its_effect_and_leaves_the_recipe_alone(variation, effect):
    before = BASE.graph.SerializeToString()
    varied = BASE.vary(variation)
    assert effect(build_case(varied))
    assert varied.name == f"base-{variation.suffix}"
    assert BASE.graph.SerializeToString() == before


def test_static_undoes_what_made_a_dimension_symbolic():
    assert dims(build_case(BASE.vary(v.empty("x", "z")))) == ["?", 2, 3, 4]
    assert dims(build_case(BASE.vary(v.empty("x", "z"), v.static()))) == [1, 2, 3, 4]


def test_a_variation_that_would_change_nothing_is_refused():
    with pytest.raises(ValueError, match="no axis"):
        BASE.vary(v.in_branch(), v.negative_axes())
    with pytest.raises(ValueError, match="'nowhere'"):
        BASE.vary(v.constant("nowhere"))


def test_a_real_runtime_agrees_with_every_one():
    for variation, _ in EFFECTS:
        case = build_case(BASE.vary(variation))
        write_files(Path(variation.suffix), case_files(case.model, case.data_sets, case.metadata))
    assert set(judged("run", ".", "--level", "none").outcomes()) == {"pass"}
