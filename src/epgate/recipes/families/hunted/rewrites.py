"""Faults of shape inference, and of rewrites that need neither quantization nor a change of layout."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes import variations as v
from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.sketch import sketch

_CAST_PAIR = Variation(
    "reads-cast-pair",
    "`x` is cast to float64 and back outside it",
    v.through("x", "Cast and Cast", "$wide = Cast <to = 11> ($)  $new = Cast <to = 1> ($wide)").apply,
)


def recipes() -> Iterator[Recipe]:
    yield from _propagation()
    negation = sketch("neg", "A body reads a value of the outer graph.", "y = Neg(x)", {"x": floats(2, 3)})
    yield negation.vary(v.in_branch(), _CAST_PAIR)
    yield negation.vary(v.in_loop(), _CAST_PAIR)
    yield negation.vary(v.in_loop(), v.in_branch(), v.constant("taken"))
    yield from _fusions()


def _fusions() -> Iterator[Recipe]:
    yield sketch(
        "batch-norm-of-matmul-beside-gemm",
        "A Transpose that a Gemm takes over is still needed by the product beside it.",
        """at = Transpose(a)  z = Gemm(at, b, mean)
        r = MatMul(at, w)  y = BatchNormalization(r, scale, bias, mean, var)""",
        {"a": floats(3, 4), "b": floats(3, 2)},
        outputs="y, z",
        w=floats(3, 2),
        scale=[0.5, 2.0],
        bias=[-0.5, 1.0],
        mean=[0.25, -1.0],
        var=[4.0, 0.25],
    )
    yield sketch(
        "layernorm-after-cast-from-fp64",
        "A spelled-out layer normalization is float32, although a Cast before it reads float64.",
        """narrow = Cast <to = 1> (x)  mean = ReduceMean <axes = [-1]> (narrow)  centred = Sub(narrow, mean)
        squares = Pow(centred, two)  variance = ReduceMean <axes = [-1]> (squares)  padded = Add(variance, epsilon)
        root = Sqrt(padded)  normal = Div(centred, root)  scaled = Mul(normal, scale)  y = Add(scaled, bias)""",
        {"x": floats(2, 4, dtype=np.float64)},
        two=2.0,
        epsilon=0.125,
        scale=floats(4),
        bias=floats(4),
    )


def _propagation() -> Iterator[Recipe]:
    # The product depends on the data, so it is not folded, while its Shape is folded from what inference believes.
    seen = "made = ConstantOfShape(shape)  product = Mul(made, factor)  turned = Transpose(product)  y = Shape(turned)"
    inputs = {"x": floats(2, 1, 5), "factor": floats()}
    yield sketch(
        "squeeze-of-shape-with-a-one",
        "A Squeeze of a shape tensor removes axes of that tensor, and not those of its entries that are 1.",
        f"dims = Shape(x)  shape = Squeeze(dims)  {seen}",
        inputs,
    )
    yield sketch(
        "shape-unsqueezed-from-the-back",
        "A shape tensor that gains and loses an axis, counted from the back, keeps its entries.",
        f"dims = Shape(x)  row = Unsqueeze(dims, axes)  shape = Squeeze(row, axes)  {seen}",
        inputs | {"x": floats(2, 3, 5)},
        axes=[-2],
    )
    yield sketch(
        "shape-cast-through-bool-then-transposed",
        "A shape tensor that is cast to bool and back has ones for entries.",
        f"dims = Shape(x)  truth = Cast <to = 9> (dims)  shape = Cast <to = 7> (truth)  {seen}",
        inputs,
    )
