"""Optional values. The evaluator passes no None from node to node, so an empty map stands for nothing."""

from typing import Any

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.tensors.values import Array, Value

_WRAPS = [
    Dissent("The stock Optional wraps its value in a list, which the other two do not unwrap.", lambda call: True)
]


@op("Optional", dissents=_WRAPS)
def optional(x: Value = None, **_: Any) -> tuple[Value]:
    return ({} if x is None else x,)


@op("OptionalHasElement", dissents=_WRAPS)
def has_element(x: Value = None) -> Array:
    return np.array(not (x is None or isinstance(x, dict)))
