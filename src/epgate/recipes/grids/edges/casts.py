"""Cast between each pair of types. A float beyond the range of an integer has no defined result, and is left out."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
from onnx import TensorProto, helper

from epgate.recipes.grids.edges._values import FLOATS, edges, in_every_lane, width
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

_INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")


def _cast(source: str, dtype: str) -> str:
    return call("Cast", source, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def _long(values: Array) -> Array:
    return in_every_lane(values)[0]


def _from_integers() -> Iterator[Recipe]:
    for source in _INTEGERS:
        for kind, targets in (("integers", (*_INTEGERS, "bool")), ("floats", FLOATS)):
            yield grid_case(
                f"cast-{source}-to-{kind}",
                f"Cast takes the edges of {source} in every lane to {kind} of each width.",
                {f"as_{target}": _cast("x", target) for target in targets if target != source},
                {"x": _long(edges(source))},
                rtol=0,
                atol=0,
            )


def _between_floats() -> Iterator[Recipe]:
    """The source holds the edges of both types, and values beyond the target's that are no tie for it."""
    for source, target in permutations(FLOATS, 2):
        narrow = np.finfo(min(source, target))
        with np.errstate(over="ignore"):
            beyond = [2 * float(narrow.max), *(float(narrow.smallest_subnormal) * part for part in (0.25, 0.75, 5))]
            values = np.concatenate([edges(source), edges(narrow.dtype.name), beyond, np.negative(beyond)]).astype(
                source
            )
        yield grid_case(
            f"cast-{source}-to-{target}",
            f"Cast takes the edges of {source} in every lane to {target}, and keeps the sign of a zero.",
            {"y": _cast("x", target), "y_sign": call("Less", "away", "zero")},
            *({"x": x} for x in (_long(values), values[:7], values[7:14], values[14:21])),
            before=f"cast = {_cast('x', target)}  inverse = Div(one, cast)  away = Add(cast, inverse)",
            constants={"one": np.array(1, target), "zero": np.array(0, target)},
            about=["Cast"],
            rtol=0,
            atol=0,
        )


def _whole_floats(source: str, target: str) -> Array:
    """The integer's edges that the float holds exactly, and the float's last value within the integer's range."""
    most = min(float(np.finfo(source).max), np.iinfo(target).max)
    held = [
        value for value in edges(target).tolist() if abs(value) <= most + 1 and float(np.array(value, source)) == value
    ]
    last = np.array(most, source)
    last = last if float(last) <= most else np.nextafter(last, np.array(0, source))
    return np.array([*held, -0.0, np.floor(last)], source)


def _from_floats() -> Iterator[Recipe]:
    for source in FLOATS:
        yield grid_case(
            f"cast-{source}-to-integers",
            f"Cast takes whole values of {source} in every lane to integers of each width, up to their limits.",
            {f"as_{target}": _cast(f"for_{target}", target) for target in _INTEGERS},
            {f"for_{target}": _long(_whole_floats(source, target)) for target in _INTEGERS},
        )
        yield grid_case(
            f"cast-{source}-to-bool",
            f"Cast takes both zeros of {source} to false in every lane, and NaN and denormals to true.",
            {"y": _cast("x", "bool")},
            *({"x": x} for x in in_every_lane(edges(source))),
        )


def _strings() -> Iterator[Recipe]:
    for dtype in ("int64", "uint64"):
        values = np.resize(edges(dtype), width(dtype) + 2)
        yield grid_case(
            f"cast-{dtype}-and-strings",
            f"Cast writes and reads every digit of the edges of {dtype}.",
            {"written": call("Cast", "x", to=TensorProto.STRING), "read": _cast("text", dtype)},
            {"x": values, "text": [str(value) for value in values.tolist()]},
        )
    yield grid_case(
        "cast-strings-to-floats",
        "Cast reads the spellings of infinity and NaN that the spec reserves, in any letter case.",
        {f"as_{dtype}": _cast("text", dtype) for dtype in FLOATS},
        {"text": ["INF", "+INF", "-INF", "inf", "-Inf", "NaN", "nan", "1E8", "6.103515625e-5", "-2.5"]},
        rtol=0,
        atol=0,
    )


def recipes() -> Iterator[Recipe]:
    yield from _from_integers()
    yield from _between_floats()
    yield from _from_floats()
    yield from _strings()
