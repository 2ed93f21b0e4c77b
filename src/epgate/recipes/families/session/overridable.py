"""Weights that are also inputs. A run may feed others, so no cast, fusion or packing may rely on the stored ones."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.session._layers import CONV_MUL, EMBEDDING, FOLDED, GEMM, LINEAR, NORM, linked, weights
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations import in_branch, in_type, overridable
from epgate.recipes.variations.edits import named

_HALF = in_type(np.float16)


def overriding(layer: Recipe, name: str = "w") -> Variation:
    """The second run feeds other weights of the same shape."""
    return overridable(name, weights(*named(layer.graph.initializer, name).dims))


def recipes() -> Iterator[Recipe]:
    for layer in (CONV_MUL, LINEAR, FOLDED, NORM):
        yield layer.vary(overriding(layer))
    yield LINEAR.vary(overriding(LINEAR), in_branch())
    # Where the CPU has no float16 kernel, the node runs in float32, between Casts that may not be folded.
    yield linked(GEMM.vary(_HALF, overriding(GEMM)), 32143)
    yield GEMM.vary(_HALF, overriding(GEMM, "b"))
    for layer in (CONV_MUL, LINEAR, EMBEDDING, NORM):
        yield layer.vary(_HALF, overriding(layer))
