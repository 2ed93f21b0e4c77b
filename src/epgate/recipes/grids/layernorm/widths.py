"""Each layer normalization on rows that end inside a vector, and on more rows than one thread takes."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.data import floats
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe

_WIDTHS = {"float32": (7, 8, 17, 24, 33, 200, 768, 1027), "float16": (9, 28, 771)}
_CENTRED = "mean = ReduceMean <axes = [-1]> (x)  centred = Sub(x, mean)"
_SPREAD = """squares = Pow({0}, two)  variance = ReduceMean <axes = [-1]> (squares)  padded = Add(variance, epsilon)
             spread = Sqrt(padded)  normal = Div({0}, spread)"""
# Each has its first nodes, its last one, and its opset.
_NORMS = {
    "layer": ("", call("LayerNormalization", "x", "gamma", "beta"), 17),
    "rms": ("", call("RMSNormalization", "x", "gamma"), 23),
    "skip": ("", call("com.microsoft.SkipLayerNormalization", "x", "skip", "gamma", "beta", "bias"), 13),
    "skip-rms": ("", call("com.microsoft.SkipSimplifiedLayerNormalization", "x", "skip", "gamma"), 13),
    "spelled-layer": (
        f"{_CENTRED}  {_SPREAD.format('centred')}  scaled = Mul(normal, gamma)",
        "Add (scaled, beta)",
        13,
    ),
    "spelled-rms": (_SPREAD.format("x"), "Mul (normal, gamma)", 13),
}
# A float32 sum of a thousand squares is good to about 1e-5.
_TOLERANCES = {"float32": {"rtol": 5e-5, "atol": 2e-5}, "float16": {"rtol": 4e-3, "atol": 8e-3}}


def _layers() -> Iterator[Recipe]:
    for (name, (before, last, opset)), (dtype, widths) in product(_NORMS.items(), _WIDTHS.items()):
        for width in widths if dtype == "float32" or not before else ():
            shapes = (1, 1, width), (2, max(3, 4096 // width), width)
            yield grid_case(
                f"large-{name}-{dtype}-{width}-wide",
                f"The normalization `{name}` is right in one and in many rows of {width} values of {dtype}.",
                {"y": last},
                *({key: floats(*shape, low=-1, high=3, dtype=dtype) for key in ("x", "skip")} for shape in shapes),
                before=before,
                constants={key: floats(width, dtype=dtype) for key in ("gamma", "beta", "bias")}
                | {"two": 2.0, "epsilon": 1e-5},
                opset=opset,
                about=["ReduceMean"] if before else (),
            ).stating(**_TOLERANCES[dtype])


def _images() -> Iterator[Recipe]:
    nodes = {
        "instance": call("InstanceNormalization", "x", "gamma", "beta"),
        "batch": call("BatchNormalization", "x", "gamma", "beta", "mean", "variance"),
    }
    for (name, node), channels in product(nodes.items(), (3, 32, 37)):
        yield grid_case(
            f"large-{name}-{channels}-channels",
            f"The normalization `{name}` keeps {channels} channels of ragged images apart.",
            {"y": node},
            *({"x": floats(batch, channels, *image)} for batch, *image in ((1, 7, 29), (3, 3, 5))),
            constants={key: floats(channels) for key in ("gamma", "beta", "mean")}
            | {"variance": floats(channels, low=0.5)},
            opset=15,
        ).stating(**_TOLERANCES["float32"])


def recipes() -> Iterator[Recipe]:
    yield from _layers()
    yield from _images()
