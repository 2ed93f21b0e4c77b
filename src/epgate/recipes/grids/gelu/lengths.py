"""Every Gelu, as an op and spelled out, on both sides of each vector width and of a task's 4,096 values."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.data import floats
from epgate.recipes.families.gelu import _forms as forms
from epgate.recipes.families.gelu._inputs import curve
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_type

_LENGTHS = {
    "vectors": ("around each vector width", (3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65)),
    "tasks": ("around multiples of 4,096", (4095, 4096, 4097, 12301)),
}
# Each has its nodes and its lowest opset.
_GELUS = {
    "op-erf": (forms.ERF_OP, forms.OP_SINCE),
    "op-tanh": (forms.TANH_OP, forms.OP_SINCE),
    "contrib-gelu": ("gelu = com.microsoft.Gelu(x)", 13),
    "contrib-fast": ("gelu = com.microsoft.FastGelu(x)", 13),
    "contrib-quick": ("gelu = com.microsoft.QuickGelu(x)", 13),
    "spelled-erf": (f"{forms.ERF_DIV}  {forms.HALF_LAST}", 13),
    "spelled-tanh": (f"{forms.TANH_POW}  {forms.HALF_X}", 13),
    "spelled-quick": (forms.QUICK, 13),
    "spelled-silu": (forms.SILU, 13),
}
_WITH_BIAS = {
    "contrib-bias": ("gelu = com.microsoft.BiasGelu(x, bias)", 13),
    "contrib-fast": ("gelu = com.microsoft.FastGelu(x, bias)", 13),
    **{
        name: (f"biased = Add(x, bias)  {nodes.replace('(x', '(biased')}", opset)
        for name, (nodes, opset) in _GELUS.items()
        if name in ("op-erf", "op-tanh", "spelled-erf", "spelled-tanh")
    },
}


def _in_types(case: Recipe, nodes: str) -> Iterator[Recipe]:
    """The CPU has no float64 kernel for Erf or for the contrib ops, and old releases fuse a Sigmoid into one."""
    yield case
    yield case.vary(in_type("float16"))
    if "Tanh(" in nodes:
        yield case.vary(in_type("float64"))


def _flat() -> Iterator[Recipe]:
    for (name, (nodes, opset)), (span, (where, lengths)) in product(_GELUS.items(), _LENGTHS.items()):
        purpose = f"The Gelu `{name}` is right to the last value at lengths {where}."
        feeds = tuple({"x": curve(length)} for length in lengths)
        yield from _in_types(forms.form(f"lengths-{name}-{span}", purpose, nodes, feeds=feeds, opset=opset), nodes)


def _biased() -> Iterator[Recipe]:
    for (name, (nodes, opset)), (width, rows) in product(_WITH_BIAS.items(), ((28, 160), (771, 7), (4099, 2))):
        case = forms.form(
            f"rows-{name}-{width}-wide",
            f"The Gelu `{name}` adds its bias to each of one and of {rows} rows of {width} values.",
            nodes,
            feeds=({"x": curve(1, 1, width)}, {"x": curve(1, rows, width)}),
            constants={"bias": floats(width)},
            opset=opset,
        )
        yield case
        if width == 771:
            yield case.vary(in_type("float16"))


def recipes() -> Iterator[Recipe]:
    yield from _flat()
    yield from _biased()
