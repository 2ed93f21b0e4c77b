"""A Conv that takes over the Add, the Mul or the activation after it."""

from collections.abc import Iterator, Mapping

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


def recipes() -> Iterator[Recipe]:
    yield from _constants()
    yield from _residuals()
    yield from _activations()
