"""Conv and ConvTranspose. On x86, constant filters run in blocks of 8 or 16 channels, and fed ones as a product."""

from collections.abc import Iterator, Mapping
from itertools import product

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.draws import activations, weights
from epgate.recipes.grids.graphs import Attributes, call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed

_SAME: Attributes = {"pads": [1, 1, 1, 1]}
# Each has its kernel, its attributes, and pairs of channels and filters.
_DENSE: dict[str, tuple[tuple[int, ...], Attributes, tuple[tuple[int, int], ...]]] = {
    "pointwise": ((1, 1), {}, ((8, 16), (16, 24), (20, 36), (32, 64), (33, 31), (64, 80), (136, 40), (272, 16))),
    "pointwise-strided": ((1, 1), {"strides": [2, 2]}, ((32, 64), (24, 28))),
    "pointwise-padded": ((1, 1), {"pads": [0, 1, 1, 2]}, ((32, 32),)),
    "3x3": ((3, 3), _SAME, ((1, 16), (3, 32), (8, 8), (12, 20), (16, 48), (24, 28), (32, 32), (17, 33), (64, 72))),
    "3x3-valid": ((3, 3), {}, ((3, 24), (32, 16))),
    "3x3-strided": ((3, 3), {**_SAME, "strides": [2, 2]}, ((3, 32), (32, 64), (20, 24))),
    "3x3-dilated": ((3, 3), {"pads": [2, 4, 2, 4], "dilations": [2, 4]}, ((3, 16), (32, 32))),
    "3x3-same-upper": ((3, 3), {"auto_pad": "SAME_UPPER", "strides": [2, 2]}, ((3, 16), (32, 24))),
    "4x2-same-lower": ((4, 2), {"auto_pad": "SAME_LOWER"}, ((16, 16),)),
    "7x7-strided": ((7, 7), {"pads": [3, 3, 3, 3], "strides": [2, 2]}, ((3, 64),)),
    "1x5": ((1, 5), {"pads": [0, 2, 0, 2]}, ((32, 40),)),
    "3x1": ((3, 1), {}, ((32, 40),)),
    "4x4-patches": ((4, 4), {"strides": [4, 4]}, ((3, 96),)),
    "signal": ((5,), {"pads": [4, 4], "dilations": [2]}, ((1, 32), (32, 48))),
    "volume": ((3, 3, 3), {"pads": [1] * 6}, ((3, 16), (16, 20))),
}
# Each has its channels, filters and groups.
_GROUPED: dict[str, tuple[tuple[int, ...], Attributes, tuple[tuple[int, int, int], ...]]] = {
    "3x3": ((3, 3), _SAME, ((8, 8, 8), (20, 20, 20), (24, 24, 24), (33, 33, 33), (64, 64, 64), (16, 32, 16))),
    "3x3-strided": ((3, 3), {**_SAME, "strides": [2, 2]}, ((32, 32, 32), (64, 32, 2), (24, 36, 3))),
    "5x5": ((5, 5), {"pads": [2, 2, 2, 2]}, ((40, 40, 40),)),
    "pointwise": ((1, 1), {}, ((32, 32, 32), (64, 64, 4), (48, 24, 3))),
    "signal": ((31,), {"pads": [15, 15]}, ((24, 24, 24),)),
}
# Batches and images, by their rank. A row of output is computed 6, 3, 2 and 1 pixels at a time.
_INPUTS = {1: ((1, 301), (2, 17)), 2: ((1, 7, 29), (3, 4, 6)), 3: ((1, 4, 5, 11), (2, 2, 3, 3))}


def _feeds(channels: int, rank: int) -> list[Mapping[str, Data]]:
    return [{"x": activations(batch, channels, *image)} for batch, *image in _INPUTS[rank]]


def _conv(
    name: str, kernel: tuple[int, ...], attributes: Attributes, channels: int, filters: int, group: int
) -> Recipe:
    groups = f" in {group} groups" if group > 1 else ""
    return grid_case(
        f"large-conv-{name}-{channels}-to-{filters}{groups}",
        f"A Conv `{name}` takes {channels} channels to {filters}{groups}, on rows of ragged widths.",
        {"y": call("Conv", "x", "w", "b", group=group, **attributes)},
        *_feeds(channels, len(kernel)),
        constants={"w": weights(filters, channels // group, *kernel), "b": floats(filters)},
    )


def _convs() -> Iterator[Recipe]:
    for name, (kernel, attributes, rows) in (*_DENSE.items(), *_GROUPED.items()):
        for number, (channels, filters, *group) in enumerate(rows, 1):
            case = _conv(name, kernel, attributes, channels, filters, *group or [1])
            yield case
            if number == len(rows):
                yield case.vary(fed("w", "b"))


def _fused() -> Iterator[Recipe]:
    """A variance with its epsilon is 4, so that folding it into the weights rounds nothing."""
    followers = {
        "relu": "y = Relu(c)",
        "clip": "y = Clip(c, low, high)",
        "leaky-relu": "y = LeakyRelu <alpha = 0.125> (c)",
        "hard-sigmoid": "y = HardSigmoid(c)",
        "sigmoid": "y = Sigmoid(c)",
        "tanh": "y = Tanh(c)",
        "silu": "s = Sigmoid(c)  y = Mul(c, s)",
        "hard-swish": "s = HardSigmoid(c)  y = Mul(c, s)",
        "residual": "d = Conv(x, v)  s = Add(c, d)  y = Relu(s)",
        "batch-norm": "n = BatchNormalization <epsilon = 0.25> (c, b, b, b, variance)  y = Relu(n)",
        "pool-then-batch-norm": """p = MaxPool <kernel_shape = [2, 2]> (c)
            y = BatchNormalization <epsilon = 0.25> (p, b, b, b, variance)""",
        "scale-and-shift": "s = Mul(c, per_channel)  y = Add(s, per_channel)",
        "squeeze-and-excite": "p = GlobalAveragePool(c)  s = Sigmoid(p)  y = Mul(c, s)",
        "concat": "d = Conv(x, v)  y = Concat <axis = 1> (c, d)",
        "channels-last": "y = Transpose <perm = [0, 2, 3, 1]> (c)",
    }
    for (name, nodes), filters in product(followers.items(), (32, 20)):
        *before, last = nodes.replace("\n", "  ").split("  ")
        yield grid_case(
            f"large-conv-then-{name}-{filters}-filters",
            f"A Conv with {filters} filters keeps its channels apart through the layer `{name}` after it.",
            {"y": last.partition("= ")[2]},
            *_feeds(16, 2),
            before="  ".join([f"c = {call('Conv', 'x', 'w', 'b', **_SAME)}", *before]),
            constants={
                "w": weights(filters, 16, 3, 3),
                "v": weights(filters, 16, 1, 1),
                "b": floats(filters),
                "low": 0.0,
                "high": 1.5,
                "variance": [3.75] * filters,
                "per_channel": floats(filters, 1, 1),
            },
            about=["Conv"],
        )


def _transposed() -> Iterator[Recipe]:
    rows: tuple[tuple[str, tuple[int, ...], int, int, int, Attributes], ...] = (
        ("2x2", (2, 2), 32, 12, 1, {"strides": [2, 2]}),
        ("4x4", (4, 4), 24, 7, 1, {**_SAME, "strides": [2, 2]}),
        ("3x3-output-padding", (3, 3), 17, 5, 1, {**_SAME, "strides": [2, 2], "output_padding": [1, 1]}),
        ("3x3-dilated", (3, 3), 16, 8, 1, {"dilations": [2, 3]}),
        ("depthwise", (4, 4), 16, 16, 16, {**_SAME, "strides": [2, 2]}),
        ("grouped", (3, 3), 24, 18, 3, _SAME),
        ("signal", (8,), 32, 5, 1, {"strides": [4], "pads": [2, 2]}),
        ("volume", (2, 2, 2), 16, 4, 1, {"strides": [2, 2, 2]}),
    )
    for name, kernel, channels, filters, group, attributes in rows:
        case = grid_case(
            f"large-conv-transpose-{name}",
            f"A ConvTranspose `{name}` takes {channels} channels to {filters}, on rows of ragged widths.",
            {"y": call("ConvTranspose", "x", "w", "b", group=group, **attributes)},
            *_feeds(channels, len(kernel)),
            constants={"w": weights(channels, filters // group, *kernel), "b": floats(filters)},
        )
        yield case
        if name in ("4x4", "grouped"):
            yield case.vary(fed("w", "b"))


def recipes() -> Iterator[Recipe]:
    yield from _convs()
    yield from _fused()
    yield from _transposed()
