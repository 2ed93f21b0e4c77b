"""Faults of shape inference, and of rewrites that need neither quantization nor a change of layout."""

from collections.abc import Iterator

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
