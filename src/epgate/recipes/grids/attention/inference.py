"""What shape inference makes of an attention op when a dimension of one input is not known."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, symbolic


def recipes() -> Iterator[Recipe]:
    yield sketch(
        "contrib-shape-of-result",
        "The width of an Attention's result is a third of its bias.",
        "seen = com.microsoft.Attention <num_heads = 2> (x, weights, bias)  y = Shape(seen)",
        {"x": floats(2, 3, 4), "weights": floats(4, 24), "bias": floats(24)},
    ).vary(symbolic("bias"))
    new, past = floats(2, 2, 3, 4), floats(2, 2, 2, 4)
    yield sketch(
        "onnx-scores-with-cache",
        "The scores of an Attention have a column for each cached key too.",
        'y, keys, values, scores = Attention(q, k, v, "", past_key, past_value)',
        {"q": new, "k": new, "v": new, "past_key": past, "past_value": past},
        opset=23,
        outputs="y, keys, values, scores",
    ).vary(in_branch(), symbolic("past_key"))
