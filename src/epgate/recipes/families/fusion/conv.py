"""A Conv that takes over the Add, the Mul or the activation after it."""

from collections.abc import Iterator, Mapping

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import at_opset, at_rank, overridable, scalar, size_one, tapped

_BIASED = "c = Conv(x, w, bias)"


def _conv(name: str, purpose: str, nodes: str, inputs: Mapping[str, Data] | None = None, **constants: Data) -> Recipe:
    """`c` is 1x3x2x3, so that a vector of 3 could be taken for one per channel."""
    bias = {"bias": floats(3)} if "bias" in nodes else {}
    return sketch(
        f"conv-{name}",
        purpose,
        nodes,
        {"x": floats(1, 2, 3, 4), **(inputs or {})},
        opset=13,
        outputs="y",
        w=floats(3, 2, 2, 2),
        **bias,
        **constants,
    )


def _constants() -> Iterator[Recipe]:
    add = _conv(
        "add",
        "A constant for each channel folds into the bias of a Conv.",
        f"{_BIASED}  y = Add(c, k)",
        k=floats(3, 1, 1),
    )
    yield add.rewritten({"Add": 0})
    yield add.vary(at_rank(5, "k"))
    yield add.vary(overridable("k", floats(3, 1, 1)))
    yield _conv(
        "add-along-width",
        "A vector that is added to an image runs along its width.",
        f"{_BIASED}  y = Add(c, k)",
        k=floats(3),
    )
    yield _conv(
        "add-bias-omitted",
        "A Conv whose bias has an empty name gains one from an Add.",
        'c = Conv(x, w, "")  y = Add(c, k)',
        k=floats(3, 1, 1),
    )
    mul = _conv(
        "mul",
        "A factor for each channel scales both the filters and the bias.",
        f"{_BIASED}  y = Mul(c, k)",
        k=floats(3, 1, 1),
    )
    yield mul.rewritten({"Mul": 0})
    yield mul.vary(scalar("k"))
    yield mul.vary(size_one("k"))
    yield _conv(
        "mul-bias-omitted",
        "A Mul scales a Conv whose bias has an empty name.",
        'c = Conv(x, w, "")  y = Mul(c, k)',
        k=floats(3, 1, 1),
    )


def _residuals() -> Iterator[Recipe]:
    nodes = f"{_BIASED}  sum = Add(c, skip)  y = Relu(sum)"
    residual = _conv("residual-relu", "A residual is added before the activation.", nodes, {"skip": floats(1, 3, 2, 3)})
    yield residual
    yield residual.vary(tapped("sum"))
    yield residual.vary(size_one("skip", axis=2))
    yield _conv(
        "residual-larger-batch", "A residual may broadcast the result of a Conv.", nodes, {"skip": floats(2, 3, 2, 3)}
    )
    yield _conv(
        "residual-is-itself",
        "A Conv that is added to itself has no residual to take over.",
        f"{_BIASED}  sum = Add(c, c)  y = Relu(sum)",
    )
    yield _conv(
        "relu-then-residual",
        "A residual that is added after the activation stays after it.",
        f"{_BIASED}  active = Relu(c)  y = Add(skip, active)",
        {"skip": floats(1, 3, 2, 3)},
    )


def _activations() -> Iterator[Recipe]:
    leaky = _conv(
        "leaky-relu", "A Conv takes over a LeakyRelu with its slope.", f"{_BIASED}  y = LeakyRelu <alpha = 0.3> (c)"
    )
    yield leaky.rewritten({"LeakyRelu": 0}, since="extended")
    yield leaky.vary(at_opset(22))
    yield _conv(
        "hard-sigmoid",
        "A fused HardSigmoid keeps a stated offset and the default slope.",
        f"{_BIASED}  y = HardSigmoid <beta = 0.25> (c)",
    )
    clip = _conv(
        "clip", "A Conv takes over a Clip with both bounds.", f"{_BIASED}  y = Clip(c, low, high)", low=-1.5, high=2.5
    )
    yield clip.rewritten({"Clip": 0}, since="extended")
    yield clip.vary(overridable("high", 0.5))
    yield _conv(
        "clip-upper-only",
        "A fused Clip with no lower bound keeps negative values.",
        f'{_BIASED}  y = Clip(c, "", high)',
        high=1.5,
    )
    yield _conv(
        "clip-crossed-bounds",
        "A Clip whose bounds cross gives the upper one, also when fused.",
        f"{_BIASED}  y = Clip(c, low, high)",
        low=2.0,
        high=-0.5,
    )


def _halves_and_neighbours() -> Iterator[Recipe]:
    yield sketch(
        "strided-conv-after-merged-axes",
        "A Conv may stride along an axis that a Reshape has merged from two.",
        "merged = Reshape(x, shape)  y = Conv <strides = [3]> (merged, w)",
        {"x": floats(1, 1, 2, 3)},
        shape=[1, 1, 6],
        w=[[[0.5]]],
    )
    x, w = floats(1, 1, 2, 2, dtype=np.float16), np.full((1, 1, 1, 1), -1.5, np.float16)
    bias = np.array([-0.5], np.float16)
    yield sketch(
        "conv-with-bias-fp16",
        "A float16 Conv adds its bias.",
        "y = Conv(x, w, bias)",
        {"x": x},
        w=w,
        bias=bias,
    )
    yield sketch(
        "conv-then-clip-fp16",
        "A float16 Conv is clipped between two float16 bounds.",
        "convolved = Conv(x, w, bias)  y = Clip(convolved, low, high)",
        {"x": x},
        w=w,
        bias=bias,
        low=np.float16(-1.5),
        high=np.float16(2.5),
    )
    yield sketch(
        "softmax-after-conv-1d",
        "A Softmax after a Conv of one spatial axis runs along that axis, and not along the channels.",
        "convolved = Conv(x, w)  y = Softmax(convolved)",
        {"x": floats(1, 1, 3)},
        w=floats(2, 1, 1),
    )


def recipes() -> Iterator[Recipe]:
    yield from _constants()
    yield from _residuals()
    yield from _activations()
    yield from _halves_and_neighbours()
