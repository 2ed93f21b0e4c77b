"""DynamicQuantizeLinear alone, at the edges of its range, its rounding and its shapes."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.families.dql._inputs import activations, runs
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant
from epgate.tensors.values import Array

_OP = "DynamicQuantizeLinear"


def _quantize(name: str, purpose: str, *inputs: Data) -> Recipe:
    """The scale is small, so it is judged by its relative error alone: dividing by 256 makes that 4e-3."""
    graph = f"(x) => (y, scale, zero_point) {{ y, scale, zero_point = {_OP}(x) }}"
    feeds = ({"x": x} for x in inputs)
    return recipe(f"quantize-{name}", purpose, graph, *feeds, opset=11, about=[_OP], rtol=1e-6, atol=0)


def _steps(*steps: float) -> Array:
    """Multiples of 1/16. Where they span 255 steps, that is the scale, and all of the arithmetic is exact."""
    return np.array(steps, np.float32) / 16


def _ranges() -> Iterator[Recipe]:
    mixed = _quantize("mixed-signs", "Each run finds its own range.", *(run["x"] for run in runs(3, 7)))
    yield mixed
    yield mixed.vary(at_opset(21))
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
        (
            "between-transposes",
            "The levels do not depend on the layout.",
            f"""t = Transpose <perm = [0, 2, 1]> (x)
                q, scale, zero_point = {_OP}(t)
                y = Transpose <perm = [0, 2, 1]> (q)""",
        ),
    ):
        yield recipe(f"quantize-{name}", purpose, f"(x) => (y) {{ {body} }}", *runs(2, 3, 5), about=[_OP])


def recipes() -> Iterator[Recipe]:
    yield from _ranges()
    yield from _rounding()
    yield from _shapes()
    yield from _neighbours()
