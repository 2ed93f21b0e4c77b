"""The operators that some release of ONNX Runtime has a schema of, in any domain."""

from functools import cache
from pathlib import Path


@cache
def released_ops() -> frozenset[str]:
    """The names in `ops.txt`, which is the union of `get_all_operator_schema()` over the releases that have it."""
    return frozenset(Path(__file__).with_suffix(".txt").read_text("utf-8").split())
