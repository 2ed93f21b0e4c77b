"""Variations: changes that are written once, and applied to any recipe with `Recipe.vary`."""

from epgate.recipes.variations.chains import feeding, through
from epgate.recipes.variations.details import (
    swapped,
    together,
    twin,
    with_attribute,
    with_op,
    with_value,
    without_last_input,
)
from epgate.recipes.variations.inputs import constant, fed, overridable, same_value
from epgate.recipes.variations.names import as_exported
from epgate.recipes.variations.neighbours import (
    TO_NCHW,
    TO_NHWC,
    after_cast,
    after_conv,
    after_qdq,
    after_transpose,
    before_cast,
    before_conv,
    before_qdq,
    before_transpose,
    between_transposes,
)
from epgate.recipes.variations.readers import read_in_branch, second_reader, tapped
from epgate.recipes.variations.shapes import at_rank, empty, negative_axes, scalar, size_one, static, symbolic
from epgate.recipes.variations.subgraphs import in_branch, in_loop
from epgate.recipes.variations.types import at_opset, in_type

__all__ = [
    "TO_NCHW",
    "TO_NHWC",
    "after_cast",
    "after_conv",
    "after_qdq",
    "after_transpose",
    "as_exported",
    "at_opset",
    "at_rank",
    "before_cast",
    "before_conv",
    "before_qdq",
    "before_transpose",
    "between_transposes",
    "constant",
    "empty",
    "fed",
    "feeding",
    "in_branch",
    "in_loop",
    "in_type",
    "negative_axes",
    "overridable",
    "read_in_branch",
    "same_value",
    "scalar",
    "second_reader",
    "size_one",
    "static",
    "swapped",
    "symbolic",
    "tapped",
    "through",
    "together",
    "twin",
    "with_attribute",
    "with_op",
    "with_value",
    "without_last_input",
]
