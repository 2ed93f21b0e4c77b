"""A few numbers can ask for a tensor of any size, so the ops that make one ask here before they allocate."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_most_values = ContextVar("most_values", default=2**31)


def check_size(shape: Iterable[int]) -> None:
    """Raises if a tensor is over the limit. An empty axis counts as 1, since an op may still walk the others."""
    sizes = [int(size) for size in shape]
    if math.prod(max(size, 1) for size in sizes) > _most_values.get():
        raise ValueError(f"a tensor of shape {sizes} is too large to evaluate")


@contextmanager
def size_limit(values: int) -> Iterator[None]:
    token = _most_values.set(values)
    try:
        yield
    finally:
        _most_values.reset(token)
