"""Two nodes that differ only in which optional outputs they name. Neither can stand for the other."""

from collections.abc import Iterator

from epgate.recipes.data import floats, integers
from epgate.recipes.families.dds.draws import ranks
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch

# A node that gives a graph output is never merged, so each result passes through another node.


def _uniques() -> Iterator[Recipe]:
    labels = {"x": integers(9, low=0, high=4)}
    joined = "y = Concat <axis = 0> (a, b, p, q)"
    for name, outputs, first, second in (
        ("counts-or-first", "the counts and the first places", 'a, "", "", p', 'b, q, "", ""'),
        ("first-or-inverse", "the first places and the inverse", 'a, p, ""', 'b, "", q'),
        ("inverse-or-counts", "the inverse and the counts", 'a, "", p, ""', 'b, "", "", q'),
    ):
        yield sketch(
            f"twin-unique-{name}",
            f"Two Unique nodes with as many outputs give {outputs}, one each.",
            f"{first} = Unique(x)  {second} = Unique(x)  {joined}",
            labels,
            opset=11,
        )
    yield sketch(
        "twin-unique-rows-all-or-some",
        "Of two Unique nodes over rows, one names every output and the other leaves two unnamed.",
        """a, first, inverse, p = Unique <axis = 0> (x)  b, "", "", q = Unique <axis = 0> (x)
           y = Add(a, b)  places = Concat <axis = 0> (first, inverse, p, q)""",
        {"x": integers(6, 2, low=0, high=1)},
        outputs="y, places",
    )


def _others() -> Iterator[Recipe]:
    yield sketch(
        "twin-maxpool-places",
        "Of two MaxPool nodes, one leaves its indices unnamed and the other gives them.",
        """a, "" = MaxPool <kernel_shape = [2, 2]> (x)  b, found = MaxPool <kernel_shape = [2, 2]> (x)
           y = Add(a, b)  places = Neg(found)""",
        {"x": ranks(1, 1, 3, 4)},
        outputs="y, places",
    )
    yield sketch(
        "twin-layernorm-statistics",
        "Of two LayerNormalization nodes, one gives the mean and the other the inverse deviation.",
        """a, mean, "" = LayerNormalization(x, scale)  b, "", inverse = LayerNormalization(x, scale)
           y = Add(a, b)  statistics = Concat <axis = 1> (mean, inverse)""",
        {"x": floats(3, 8)},
        outputs="y, statistics",
        opset=17,
        scale=floats(8),
    )


def recipes() -> Iterator[Recipe]:
    yield from _uniques()
    yield from _others()
