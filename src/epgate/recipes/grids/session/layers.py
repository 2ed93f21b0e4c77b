"""Each layer in each scope, and with its weights overridden, in float32 and in float16."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.session import overridable, scopes
from epgate.recipes.families.session._layers import INTEGER, LAYERS
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_branch, in_loop, in_type

_SCOPES = (in_branch(), in_branch(own_constants=True), in_loop(), in_loop(own_constants=True))


def _every_case() -> Iterator[Recipe]:
    for layer in LAYERS:
        yield from (layer.vary(scope) for scope in _SCOPES)
        if layer is INTEGER:
            continue
        half, overridden = in_type(np.float16), overridable.overriding(layer)
        yield from (layer.vary(half, scope) for scope in _SCOPES)
        yield layer.vary(overridden)
        yield layer.vary(half, overridden)
        yield layer.vary(overridden, in_loop())


def recipes() -> Iterator[Recipe]:
    committed = {case.name for module in (scopes, overridable) for case in module.recipes()}
    return (case for case in _every_case() if case.name not in committed)
