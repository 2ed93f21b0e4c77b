"""MaxPool and AveragePool: dilations, strides, and a result that has two readers."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch


def recipes() -> Iterator[Recipe]:
    for op, opset in (("MaxPool", 13), ("AveragePool", 19)):
        yield sketch(
            f"{op.lower()}-dilated-same-padding",
            f"SAME padding keeps the length of {op}'s input, however far the dilations spread the kernel.",
            f'y = {op} <kernel_shape = [3], dilations = [2], auto_pad = "SAME_UPPER"> (x)',
            {"x": floats(1, 1, 6)},
            opset=opset,
        )
    yield sketch(
        "averagepool-output-read-by-relu",
        "The result of an AveragePool is an output, and a Relu reads it too.",
        "pooled = AveragePool <kernel_shape = [1, 2]> (x)  y = Relu(pooled)",
        {"x": floats(1, 1, 2, 3)},
        outputs="pooled, y",
    )
    yield sketch(
        "maxpool-strides-past-its-window",
        "The strides of a MaxPool are longer than its window, so it skips pixels.",
        "y = MaxPool <kernel_shape = [1, 2], strides = [3, 3]> (x)",
        {"x": floats(1, 1, 4, 5)},
    )
