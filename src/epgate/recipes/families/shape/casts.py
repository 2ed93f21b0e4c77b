"""Casts in a row. A pair may go only when the type in the middle holds every value of the first."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import numpy.typing as npt
from onnx import helper

from epgate.recipes.data import Data
from epgate.recipes.families.shape.forms import PULLS, graph
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_branch, read_in_branch, second_reader, tapped


def _through(name: str, purpose: str, types: Sequence[npt.DTypeLike], *x: Data) -> Recipe:
    """`x` is cast to each type in turn, as `cast1`, `cast2` and so on, and then read by a node that is no Cast."""
    values = ["x", *(f"cast{number + 1}" for number in range(len(types)))]
    casts = "  ".join(
        f"{new} = Cast <to = {helper.np_dtype_to_tensor_dtype(np.dtype(dtype))}> ({old})"
        for (old, new), dtype in zip(pairwise(values), types, strict=True)
    )
    return graph(f"cast-{name}", purpose, f"(x) => (y) {{ {casts}  y = Neg({values[-1]}) }}", "Cast", x=x)


def _lossy() -> Iterator[Recipe]:
    narrow = _through(
        "int64-through-int8",
        "A round trip through int8 discards the high bits.",
        [np.int8, np.int64],
        [5, 130, -200, 1027],
        [256, -3, 383, 70000],
    ).stating(upstream=(f"{PULLS}/17953",), fixed_by=(17953,))
    yield narrow.rewritten({"Cast": 2})
    yield narrow.vary(in_branch())
    yield _through(
        "int64-through-int32",
        "A round trip through int32, as exporters write it for shapes, wraps larger values.",
        [np.int32, np.int64],
        [7, 2**32 + 3, 2**31, -(2**33) - 1],
    )
    yield _through(
        "int32-through-unsigned-to-int64",
        "A negative value that passes through uint32 comes out large.",
        [np.uint32, np.int64],
        np.array([-1, 4, -70000], np.int32),
    )
    yield _through(
        "uint8-through-signed-to-int32",
        "A byte above 127 that passes through int8 comes out negative.",
        [np.int8, np.int32],
        np.array([3, 128, 250], np.uint8),
    )
    yield _through(
        "int32-through-float",
        "float32 is as wide as int32, but rounds integers above 2^24.",
        [np.float32, np.int32],
        np.array([9, 2**25 + 1, -(2**26) - 3], np.int32),
    )
    yield _through(
        "int64-through-double",
        "float64 is as wide as int64, but rounds integers above 2^53.",
        [np.float64, np.int64],
        [9, 2**54 + 1, -(2**55) - 3],
    )
    yield _through(
        "float-through-int64",
        "A round trip through a wider integer still cuts off the fraction.",
        [np.int64, np.float32],
        [2.75, -1.5, 0.25, 6.0],
    )
    yield _through(
        "int64-through-bool",
        "A round trip through bool leaves 0 and 1, also of a value whose low byte is 0.",
        [np.bool_, np.int64],
        [0, 5, -2, 256],
    )
    yield _through(
        "float-through-fp16",
        "A round trip through float16 rounds.",
        [np.float16, np.float32],
        [2049.25, 1.0003, -4099.0],
    ).stating(rtol=1e-6, atol=0.0)
    yield _through(
        "narrow-step-among-wide-ones",
        "Of four Casts in a row, the one that narrows stays.",
        [np.int64, np.int16, np.int64, np.int32],
        np.array([12, 40000, -65539], np.int32),
    )


def _lossless() -> Iterator[Recipe]:
    x = np.array([3, -70000, 2**31 - 1], np.int32), np.array([0, 8, -1], np.int32)
    yield _through("to-own-type", "A Cast to the type that a value has does nothing.", [np.int32], *x).rewritten(
        {"Cast": 0}
    )
    wide = _through(
        "int32-through-int64", "A round trip through a wider integer does nothing.", [np.int64, np.int32], *x
    )
    yield wide.rewritten({"Cast": 0})
    yield wide.vary(tapped("cast1"))
    yield wide.vary(tapped("cast2"))
    yield wide.vary(second_reader("cast1"))
    yield wide.vary(read_in_branch("cast1"))
    yield wide.vary(read_in_branch("cast2"))
    yield graph(
        "cast-forks-back-and-onward",
        "One Cast feeds a Cast back, which can go, and a narrowing one, which cannot.",
        """(x) => (y, z) {
            wide = Cast <to = 7> (x)  back = Cast <to = 6> (wide)  y = Neg(back)
            byte = Cast <to = 3> (wide)  z = Cast <to = 6> (byte)
        }""",
        "Cast",
        x=x,
    )


def recipes() -> Iterator[Recipe]:
    yield from _lossy()
    yield from _lossless()
