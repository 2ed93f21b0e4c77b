"""Each fusion after each kind of node that does nothing. The cases with a Dropout are committed."""

from collections.abc import Iterator

from epgate.recipes.families.fusion.no_ops import FUSIONS, NO_OPS, after_no_op
from epgate.recipes.recipe import Recipe


def recipes() -> Iterator[Recipe]:
    return (after_no_op(fusion, no_op) for fusion in FUSIONS for no_op in NO_OPS if no_op != "dropout")
