"""Convolutions of floats."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.grids.draws import activations, steps, weights
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target
from epgate.recipes.grids.kernels._windows import SPATIAL, form_name, geometries

recipes = Table()


@recipes.of("Conv")
@recipes.of("FusedConv", domain=MICROSOFT)
def _conv(k: Target) -> Iterator[Form]:
    fused: dict[str, Attribute] = {"activation": "Relu"} if k.domain == MICROSOFT else {}
    for spatial in ("image", "signal", "volume"):
        sizes = SPATIAL[spatial]
        kernel, rank = [3] * len(sizes), len(sizes)
        nodes = {name: k.call("x", "w", "bias", **stated, **fused) for name, stated in geometries(rank).items()}
        nodes |= {"pointwise": k.call("x", "dots", **fused), "grouped": k.call("x", "halves", "bias", group=2, **fused)}
        nodes |= {"depthwise": k.call("x", "singles", group=4, kernel_shape=kernel, pads=[1] * 2 * rank, **fused)}
        shapes = {
            "w": (6, 4, *kernel),
            "bias": (6,),
            "dots": (5, 4, *[1] * rank),
            "halves": (6, 2, *kernel),
            "singles": (4, 1, *kernel),
        }
        constants = {name: steps(*shape, most=2, step=0.125, dtype=k.dtype) for name, shape in shapes.items()}
        feeds = [{"x": steps(batch, 4, *sizes, most=4, step=0.25, dtype=k.dtype)} for batch in (2, 1)]
        yield Form(
            form_name(spatial), f"on a {spatial} with each stride, padding and grouping", nodes, feeds, constants
        )
    if fused:
        parameters = {
            "Tanh": None,
            "Sigmoid": None,
            "LeakyRelu": [0.25],
            "HardSigmoid": [0.25, 0.5],
            "Clip": [-0.5, 1.0],
        }
        nodes = {
            name.lower(): k.call("x", "w", "", "z", activation=name, activation_params=each)
            for name, each in parameters.items()
        }
        feed = {"x": activations(1, 3, 5, 6), "z": floats(1, 4, 3, 4)}
        yield Form("activations", "with an addend and each activation", nodes, [feed], {"w": weights(4, 3, 3, 3)})


@recipes.of("ConvTranspose")
def _transposed(k: Target) -> Iterator[Form]:
    for spatial in ("image", "signal", "volume"):
        sizes = [size - 3 for size in SPATIAL[spatial]]
        rank, twos = len(sizes), [2] * len(sizes)
        stated = {
            name: each for name, each in geometries(rank).items() if k.opset >= 11 or name not in ("upper", "lower")
        }
        stated |= {"extended": {"strides": twos, "output_padding": [1] * rank}, "grouped": {"group": 2}}
        stated |= {"sized": {"strides": twos, "output_shape": [2 * size - 1 for size in sizes]}}
        nodes = {name: k.call("x", "w", "" if name == "grouped" else "bias", **each) for name, each in stated.items()}
        constants = {
            "w": steps(4, 3, *[3] * rank, most=2, step=0.125, dtype=k.dtype),
            "bias": steps(3, most=8, step=0.125, dtype=k.dtype),
        }
        feeds = [{"x": steps(batch, 4, *sizes, most=4, step=0.25, dtype=k.dtype)} for batch in (2, 1)]
        yield Form(
            form_name(spatial), f"on a {spatial} with each stride, padding and grouping", nodes, feeds, constants
        )


@recipes.of("ConvTransposeWithDynamicPads", domain=MICROSOFT)
def _dynamic_pads(k: Target) -> Iterator[Form]:
    feeds = [{"x": activations(2, 4, 3, 4), "pads": pads} for pads in ([1, 0, 1, 2], [0, 0, 0, 0])]
    nodes = k.each("x", "w", "pads", "bias", strides=[None, [2, 2]], kernel_shape=[[3, 3]])
    yield Form("", "with pads that are fed", nodes, feeds, {"w": weights(4, 3, 3, 3), "bias": weights(3)})


@recipes.of("DeformConv")
def _deformed(k: Target) -> Iterator[Form]:
    nodes = {
        "plain": k.call("x", "w", "offsets"),
        "masked": k.call("x", "w", "offsets", "bias", "mask"),
        "grouped": k.call("x", "halves", "more_offsets", group=2, offset_group=2),
        "strided": k.call("x", "w", "offsets", strides=[2, 2], pads=[1, 2, 1, 1]),
    }
    feed = {
        "x": k.numbers(1, 2, 3, 4),
        "offsets": k.numbers(1, 8, 2, 3),
        "more_offsets": k.numbers(1, 16, 2, 3),
        "mask": k.numbers(1, 4, 2, 3),
    }
    constants = {"w": k.numbers(2, 2, 2, 2, low=-0.5, high=0.5), "halves": k.numbers(2, 1, 2, 2), "bias": k.numbers(2)}
    yield Form("", "with a mask, with groups and with strides", nodes, [feed], constants)


@recipes.of("Col2Im")
def _columns(k: Target) -> Iterator[Form]:
    nodes = {
        "plain": k.call("x", "image", "block"),
        "strided": k.call("x", "larger", "block", strides=[2, 2], pads=[1, 0, 0, 1]),
        "dilated": k.call("x", "wider", "block", dilations=[2, 2]),
        "volume": k.call("x", "sizes", "box"),
    }
    constants = {
        "image": [3, 4],
        "larger": [3, 5],
        "wider": [4, 5],
        "block": [2, 2],
        "sizes": [1, 3, 4],
        "box": [1, 2, 2],
    }
    yield Form("", "with strides, pads and dilations", nodes, [{"x": k.numbers(2, 8, 6)}], constants)
