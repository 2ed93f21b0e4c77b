"""DynamicQuantizeLinear alone, at the edges of its range, its rounding and its shapes."""

from collections.abc import Iterator

import numpy as np

from epgate.cases.metadata import Guard
from epgate.recipes.data import Data
from epgate.recipes.families.dql._inputs import activations, runs
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant, in_branch, in_loop, overridable
from epgate.tensors.values import Array

_OP = "DynamicQuantizeLinear"
_ONEDNN_REWRITE = "https://github.com/microsoft/onnxruntime/pull/12403"
_ON_ONEDNN = Guard(12403, "dnnl")


def _quantize(name: str, purpose: str, *inputs: Data) -> Recipe:
    """The scale is small, so it is judged by its relative error alone: dividing by 256 makes that 4e-3."""
    graph = f"(x) => (y, scale, zero_point) {{ y, scale, zero_point = {_OP}(x) }}"
    feeds = ({"x": x} for x in inputs)
    return recipe(
        f"quantize-{name}",
        purpose,
        graph,
        *feeds,
        opset=11,
        about=[_OP],
        upstream=[_ONEDNN_REWRITE],
        guards=[_ON_ONEDNN],
        rtol=1e-6,
        atol=0,
    )


def _steps(*steps: float) -> Array:
    """Multiples of 1/16. Where they span 255 steps, that is the scale, and all of the arithmetic is exact."""
    return np.array(steps, np.float32) / 16


def _ranges() -> Iterator[Recipe]:
    mixed = _quantize("mixed-signs", "Each run finds its own range.", *(run["x"] for run in runs(3, 7)))
    yield mixed
    yield from (mixed.vary(variation) for variation in (at_opset(21), overridable("x"), in_branch(), in_loop()))
    yield _quantize("folded", "The three outputs can be computed at load.", activations(3, 7)).vary(constant("x"))
    yield _quantize("every-level", "Each of the 256 levels is reached.", _steps(*range(-100, 156)))
    yield _quantize("positive", "A positive range is widened down to 0.", _steps(255, 40.25, 99.75, 200, 17))
    yield _quantize("negative", "A negative range is widened up to 0.", _steps(-255, -40.25, -99.75, -200, -17))
    yield _quantize("after-relu", "Zeros at the low end give a zero point of 0.", _steps(0, 255, -0.0, 0.75, 0, 130))
    yield _quantize("all-equal", "Equal values still span a range, from 0.", [2.7] * 5, [-0.3] * 5)
    yield _quantize("all-zero", "Zeros have a scale of 1, whatever ran before.", activations(5), [0.0] * 5)
    yield _quantize("negative-zeros", "Zeros of both signs span no range.", [-0.0, 0.0, -0.0], [-0.0] * 3)
    yield _quantize(
        "outlier", "One outlier takes all else to the zero point.", [0.3, -0.2, 1e4, 0.1], [0.3, -1e4, -0.2, 0.1]
    )
    yield _quantize("tiny-range", "A tiny range is not taken for an empty one.", activations(11, step=1e-30))
    yield _quantize("huge-range", "A range near the largest float does not overflow.", activations(11, step=1e36))
    yield _quantize("zeros-first", "A first run of zeros does not fix the range.", [0.0] * 5, activations(5))
    yield _quantize("one-nonzero", "One value among zeros sets the range.", [0.0] * 18 + [0.4], [-0.4] + [0.0] * 18)
    yield _quantize(
        "subnormals", "Subnormal values among others go to the zero point.", _steps(-100, 155, 1e-40, -1e-40)
    )
    yield _quantize(
        "masked",
        "The lowest float, as an attention mask has it, takes all else to a zero point of 255.",
        np.array([0, np.finfo(np.float32).min, 0, -3, 2], np.float32),
    )
    yield _quantize(
        "zero-points-around-128",
        "Zero points on both sides of 128 are unsigned.",
        *(activations(9, zero_point=zero_point) for zero_point in (127, 128, 129)),
    )
    yield _quantize(
        "positive-in-vectors",
        "Lanes that a vector loop leaves unused do not count towards a positive range, nor a negative one.",
        _steps(*range(219, 256)),
        _steps(*range(-255, -218)),
    )


def _rounding() -> Iterator[Recipe]:
    ties = [step + 0.5 for step in range(-9, 10)]
    yield _quantize("ties-to-even", "Ties round to even, on both sides of 0.", _steps(-100, 155, *ties))
    yield _quantize("ties-odd-zero-point", "Ties round before an odd zero point is added.", _steps(-101, 154, *ties))
    yield _quantize(
        "next-to-ties",
        "The floats next to a tie round to the nearer level, which adding 0.5 or the zero point first would lose.",
        np.concatenate([_steps(-100, 155), *(np.nextafter(_steps(*ties), _steps(side)) for side in (-100, 100))]),
    )
    yield _quantize(
        "zero-point-rounds",
        "The zero point rounds to the nearest level, up or down.",
        _steps(-100.75, 154.25, 0, 7),
        _steps(-100.25, 154.75, 0, 7),
    )
    yield _quantize(
        "zero-point-tie-down",
        "A zero point on a tie rounds down to even, and the largest value stops at 254.",
        _steps(-100.5, 154.5, 0, 7),
        _steps(-0.5, 254.5, 0, 7),
    )
    yield _quantize(
        "top-saturates",
        "Where the zero point and the largest value both round up, their sum of 256 saturates and does not wrap.",
        _steps(-101.5, 153.5, 0, 7),
        _steps(-1.5, 253.5, 0, 7),
    )
    yield _quantize(
        "top-saturates-in-vectors",
        "A sum of 256 saturates in the vector loop as it does in the scalar tail.",
        _steps(*[153.5, -101.5, 153.25] * 23),
    )
    yield _quantize(
        "bottom-on-a-tie",
        "The smallest value and the zero point round alike, so the lowest level is 0 and not -1.",
        _steps(*[-3.5, 251.5, -2.5] * 11),
        _steps(*[-2.5, 252.5, -1.5] * 11),
    )
    yield _quantize(
        "symmetric",
        "A symmetric range puts the zero point on the tie 127.5, which rounds to 128.",
        _steps(-127.5, 127.5, 0, 0.5, -1.5),
    )
    yield _quantize(
        "zero-point-tie-at-top",
        "A zero point of 254.5 rounds to 254, and one of 253.5 too.",
        _steps(-254.5, 0.5, 0, -7),
        _steps(-253.5, 1.5, 0, -7),
    )
    yield _quantize(
        "every-tie",
        "Each tie of the range rounds to even, in the vector loop as in the tail.",
        _steps(-100, 155, *(step + 0.5 for step in range(-100, 155))),
    )
    yield _quantize(
        "sliver-across-zero",
        "Less than half a step on one side of 0 leaves the zero point at the end of the range.",
        _steps(-0.25, 254.75, 9),
        _steps(0.25, -254.75, -9),
    )


def _with_ends_at(length: int, low: int, high: int) -> Array:
    steps = [float(position % 23 - 11) for position in range(length)]
    steps[low], steps[high] = -60, 195
    return _steps(*steps)


def _shapes() -> Iterator[Recipe]:
    yield _quantize("scalar", "A scalar is one end of its own range.", 1.7, -0.6, 0.0)
    yield _quantize("one-element", "The scale and the zero point are scalars at any rank of x.", [[[4.2]]], [[[-9.0]]])
    yield _quantize("rank5", "One range covers every axis.", *(run["x"] for run in runs(2, 1, 3, 2, 5)))
    yield _quantize("empty", "An empty tensor spans no range, like zeros.", np.zeros((0,), np.float32))
    yield _quantize(
        "empty-batch",
        "An empty batch neither takes the last run's range nor spoils the next.",
        activations(2, 5),
        np.zeros((0, 5), np.float32),
        activations(3, 5, zero_point=20),
    )
    yield _quantize(
        "ends-first-and-last",
        "The search for the range sees the first element, and the tail after the last whole vector.",
        _with_ends_at(67, low=0, high=66),
        _with_ends_at(67, low=66, high=0),
    )
    yield _quantize(
        "ends-in-any-lane",
        "The search for the range joins all lanes of all of its accumulators.",
        *(_with_ends_at(64, low, high) for low, high in ((5, 58), (30, 19), (47, 12))),
    )
    yield _quantize(
        "ends-in-last-block",
        "A search that threads share sees the short block at the end.",
        _with_ends_at(4133, low=4132, high=2049),
    )
    yield _quantize(
        "around-one-vector",
        "Lengths of one less than a vector, of a vector and of one more are all quantized to the end.",
        *(_with_ends_at(length, low=length - 1, high=length - 2) for length in (15, 16, 17)),
    )
    yield _quantize("image", "Channels that fill no block keep their layout.", *(run["x"] for run in runs(1, 3, 4, 5)))
    yield _quantize("rank7", "A rank above a library's usual limit of 6 works.", activations(2, 1, 2, 1, 3, 1, 2))
    yield _quantize("empty-last-axis", "Rows without elements keep their shape.", np.zeros((2, 3, 0), np.float32))
    yield _quantize(
        "same-size-other-shape",
        "A run with as many elements as the last has its own shape.",
        activations(2, 6),
        activations(4, 3, zero_point=200),
    )
    yield _quantize(
        "growing-and-shrinking",
        "A shorter input is not searched as far as the longer one before it.",
        activations(3, step=0.05),
        activations(41, step=0.3),
        activations(9, zero_point=200, step=0.002),
    )


def _neighbours() -> Iterator[Recipe]:
    for name, purpose, body in (
        (
            "round-trip",
            "DequantizeLinear gives back the values of the levels, not x itself.",
            f"q, scale, zero_point = {_OP}(x)  y = DequantizeLinear(q, scale, zero_point)",
        ),
        ("unread-parameters", "The scale and the zero point may go unread.", f"y, scale, zero_point = {_OP}(x)"),
        ("only-scale", "The levels may go unread.", f"q, y, zero_point = {_OP}(x)"),
        (
            "relu-before",
            "A Relu before it narrows the range, and stays.",
            f"r = Relu(x)  y, scale, zero_point = {_OP}(r)",
        ),
        (
            "slice-after",
            "The range is that of the whole, though only a part of the levels is read.",
            f"q, scale, zero_point = {_OP}(x)  at = Constant <value = int64 {{1}}> ()  y = Gather <axis = 2> (q, at)",
        ),
        (
            "input-read-again",
            "The input is left as it was for its next reader.",
            f"q, scale, zero_point = {_OP}(x)  levels = Cast <to = 1> (q)  y = Add(levels, x)",
        ),
        (
            "parameters-reused",
            "QuantizeLinear saturates where it takes the parameters of another tensor.",
            f"q, scale, zero_point = {_OP}(x)  minus = Neg(x)  y = QuantizeLinear(minus, scale, zero_point)",
        ),
        (
            "twice",
            "Quantizing what was dequantized gives the same levels.",
            f"q, s, z = {_OP}(x)  back = DequantizeLinear(q, s, z)  y, scale, zero_point = {_OP}(back)",
        ),
        (
            "between-transposes",
            "The levels do not depend on the layout.",
            f"""t = Transpose <perm = [0, 2, 1]> (x)
                q, scale, zero_point = {_OP}(t)
                y = Transpose <perm = [0, 2, 1]> (q)""",
        ),
    ):
        yield recipe(
            f"quantize-{name}",
            purpose,
            f"(x) => (y) {{ {body} }}",
            *runs(2, 3, 5),
            about=[_OP],
            upstream=[_ONEDNN_REWRITE],
            guards=[_ON_ONEDNN],
        )


def recipes() -> Iterator[Recipe]:
    yield from _ranges()
    yield from _rounding()
    yield from _shapes()
    yield from _neighbours()
