"""Ops that rank, gather or scatter, with no data or with no indices."""

from collections.abc import Iterator

from epgate.recipes.data import floats, integers
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import negative_axes


def _ranking() -> Iterator[Recipe]:
    best = after_compress(
        "argmax-per-row", "ArgMax within each of no rows is empty.", "y = ArgMax <axis = 1, keepdims = 0> (kept)"
    )
    yield best
    yield best.vary(negative_axes())
    yield after_compress(
        "argmin-last-keepdims",
        "ArgMin along a negative axis of no rows keeps that axis at size 1.",
        "y = ArgMin <axis = -1, select_last_index = 1> (kept)",
    )
    yield after_compress(
        "topk-per-row",
        "TopK within each of no rows is empty.",
        "y, indices = TopK(kept, k)",
        constants={"k": [2]},
        outputs="y, indices",
    )
    yield after_compress(
        "topk-per-column",
        "TopK down each of no columns is empty.",
        "y, indices = TopK <axis = 0, largest = 0> (kept, k)",
        axis=1,
        constants={"k": [2]},
        outputs="y, indices",
    )
    yield after_compress(
        "topk-sorts-all",
        "TopK sorts a whole selection when K is its length, which changes with each run.",
        "k = Shape(kept)  y, indices = TopK(kept, k)",
        x=floats(7),
        counts=(3, 7, 1),
        outputs="y, indices",
    )
    yield after_compress(
        "cumsum-along", "CumSum runs along an empty axis.", "y = CumSum(kept, axis)", constants={"axis": 0}
    )
    yield after_compress(
        "cumsum-across",
        "A reversed, exclusive CumSum runs within each of no rows.",
        "y = CumSum <reverse = 1, exclusive = 1> (kept, axis)",
        constants={"axis": -1},
    )
    yield after_compress(
        "unique-no-columns",
        "Unique finds one distinct row among rows that have no elements.",
        "y = Unique <axis = 0> (kept)",
        axis=1,
    )


def _gathering() -> Iterator[Recipe]:
    yield after_compress(
        "gather-from-nothing",
        "Gather picks columns out of no rows.",
        "y = Gather <axis = 1> (kept, columns)",
        constants={"columns": [3, -4]},
    )
    yield after_compress(
        "gather-no-indices",
        "Gather along a middle axis takes an empty matrix of indices.",
        "y = Gather <axis = 1> (table, kept)",
        x=integers(3, 4, low=-2, high=1),
        constants={"table": floats(2, 3, 2)},
    )
    yield after_compress(
        "gatherelements-no-indices",
        "GatherElements takes no indices into data that is not empty.",
        "y = GatherElements(table, kept)",
        x=integers(3, 4, low=-2, high=1),
        constants={"table": floats(3, 4)},
    )
    yield after_compress(
        "gatherelements-best-per-row",
        "GatherElements reads the best score of each of no rows.",
        "best = ArgMax <axis = 1> (kept)  y = GatherElements <axis = 1> (kept, best)",
    )
    yield after_compress(
        "gathernd-empty-batch",
        "GatherND takes a batch dimension that is empty.",
        "best = ArgMax <axis = 1> (kept)  y = GatherND <batch_dims = 1> (kept, best)",
    )
    yield after_compress(
        "gathernd-no-indices-per-batch",
        "GatherND takes no indices for each member of a batch.",
        "y = GatherND <batch_dims = 1> (table, kept)",
        x=integers(2, 3, 1, low=-3, high=2),
        axis=1,
        constants={"table": floats(2, 3, 2)},
    )
    yield after_compress(
        "gathernd-empty-slices",
        "GatherND picks slices that have no elements.",
        "y = GatherND(kept, rows)",
        axis=1,
        constants={"rows": [[2], [0]]},
    )
    yield after_compress(
        "onehot",
        "OneHot of no labels is empty.",
        "y = OneHot(kept, depth, off_on)",
        x=integers(5, low=-3, high=2),
        constants={"depth": 3, "off_on": [0.5, 2.0]},
    )
    yield after_compress(
        "onehot-leading-axis",
        "OneHot of no labels keeps its depth as the first axis.",
        "y = OneHot <axis = 0> (kept, depth, off_on)",
        x=integers(5, low=0, high=2),
        constants={"depth": 3, "off_on": [0.0, 1.0]},
    )


def _scattering() -> Iterator[Recipe]:
    yield after_compress(
        "scatterelements-no-updates",
        "ScatterElements with no updates copies its data.",
        'updates = Cast <to = 1> (kept)  y = ScatterElements <reduction = "add"> (table, kept, updates)',
        x=integers(3, 4, low=-2, high=1),
        constants={"table": floats(3, 4)},
        opset=16,
    )
    yield after_compress(
        "scatterelements-into-nothing",
        "ScatterElements overwrites the best score of each of no rows.",
        """best = ArgMax <axis = 1> (kept)
           worst = ReduceMin <axes = [1]> (kept)
           y = ScatterElements <axis = 1> (kept, best, worst)""",
    )
    yield after_compress(
        "scatternd-into-nothing",
        "ScatterND takes data, indices and updates that are all empty.",
        """positive = Greater(kept, zero)
           found = NonZero(positive)
           indices = Transpose(found)
           values = GatherND(kept, indices)
           negated = Neg(values)
           y = ScatterND(kept, indices, negated)""",
        constants={"zero": 0.0},
    )
    yield after_compress(
        "scatternd-empty-slices",
        "ScatterND reorders rows that have no elements.",
        "y = ScatterND(kept, rows, kept)",
        axis=1,
        constants={"rows": [[2], [0], [1]]},
    )


def recipes() -> Iterator[Recipe]:
    yield from _ranking()
    yield from _gathering()
    yield from _scattering()
