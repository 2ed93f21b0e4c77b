"""NonZero alone: ranks, types, what counts as zero, and an output that changes size from run to run."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, integers
from epgate.recipes.families.dds.draws import SWINGS, mask, sparse
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant, in_type


def _nonzero(name: str, purpose: str, *inputs: Data) -> Recipe:
    feeds = [{"x": x} for x in inputs]
    return recipe(f"nonzero-{name}", f"NonZero {purpose}.", "(x) => (y) { y = NonZero(x) }", *feeds, about=["NonZero"])


def _shapes() -> Iterator[Recipe]:
    matrix = _nonzero(
        "matrix",
        "sizes its output anew in each run, though the shape of its input never changes",
        *(sparse(3, 4, count=count) for count in SWINGS),
    )
    yield matrix
    yield matrix.vary(at_opset(9))
    yield matrix.vary(in_type(np.float16))
    yield _nonzero("vector", "gives one row for a vector, full or not", sparse(6, count=2), sparse(6, count=6))
    yield _nonzero(
        "rank5",
        "carries over several axes at once, and over axes of size 1",
        *(mask(2, 1, 3, 1, 2, count=count) for count in (5, 12)),
    )
    yield _nonzero(
        "empty-first",
        "recovers from a first run that finds nothing",
        *(mask(2, 5, count=count) for count in (0, 4, 0)),
    )
    yield _nonzero(
        "empty-input",
        "keeps one row per axis when either axis of its input is empty",
        *(sparse(2, 3, count=4), sparse(0, 3, count=0), sparse(4, 0, count=0), sparse(3, 2, count=2)),
    )
    yield _nonzero("one-element", "keeps one row per axis for one element, which is no scalar", [[[2.0]]], [[[0.0]]])
    yield _nonzero("scalar", "gives no rows for a scalar, unlike NumPy", 3.0, 0.0).stating(
        upstream=("https://github.com/microsoft/onnxruntime/issues/11232",)
    )
    yield _nonzero(
        "long-mask",
        "keeps row-major order in a mask too long for one block of a parallel scan",
        *(mask(3, 347, count=count) for count in (9, 20)),
    )
    yield _nonzero("mask", "lists the true elements of a mask", mask(3, 4, count=5)).vary(constant("x"))


def _values() -> Iterator[Recipe]:
    yield _nonzero(
        "special-floats",
        "counts NaN and the infinities, but not minus zero",
        [-0.0, np.nan, 0.0, np.inf, -np.inf, -0.0],
    )
    yield _nonzero(
        "tiny-floats", "counts floats too small for an integer, a float16 or an epsilon", [0.25, 0.0, 1e-30, -1e-9]
    )
    yield _nonzero("int64-high-bits", "sees all 64 bits of an integer", [2**32, 0, -(2**63), 1, 0, 2**40])
    yield _nonzero("int32-high-bits", "sees more than the low byte", np.array([0, 256, -(2**31), 0, 65536], np.int32))
    yield _nonzero(
        "uint8", "counts bytes that have only the top bit set", np.array([[128, 0, 2], [0, 255, 0]], np.uint8)
    )
    yield _nonzero("int8", "counts negative bytes", integers(3, 4, low=-1, high=1, dtype=np.int8))
    yield _nonzero("fp64", "counts doubles that would be zero as floats", np.array([0, 1e-300, -0.0, -1e-60]))


def _reshaped() -> Iterator[Recipe]:
    yield recipe(
        "reshape-of-nonzero-into-triples",
        "A Reshape may divide a length that depends on the data.",
        "(keep) => (y) { found = NonZero(keep)  y = Reshape(found, shape) }",
        {"keep": [True, False, True, True, False, False]},
        {"keep": [True] * 6},
        constants={"shape": [-1, 3]},
        about=["NonZero", "Reshape"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _shapes()
    yield from _values()
    yield from _reshaped()
