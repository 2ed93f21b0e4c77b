"""The pieces of a transformer, spelled as PyTorch's exporter spells them in opset 12."""

import re
from collections.abc import Mapping, Sequence

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe, recipe

HEADS, SIZE = 2, 4
HIDDEN = HEADS * SIZE
SHAPES = ((2, 5), (3, 2))
"""The batch and the length of each data set."""

_NUMBERS: dict[str, Data] = {
    **{f"at{number}": number for number in range(2)},
    **{f"list{number}": [number] for number in (0, 1, 2, 3, HIDDEN, 3 * HIDDEN)},
    "minus1": [-1],
    "minus2": [-2],
    "no_end": [2**63 - 1],
    "heads": [HEADS],
    "size": [SIZE],
    "one": 1.0,
    "two": 2.0,
    "epsilon": 1e-5,
    "root": SIZE**0.5,
    "very_low": -10000.0,
}


def model(
    name: str,
    purpose: str,
    nodes: str,
    feeds: Sequence[Mapping[str, Data]],
    constants: Mapping[str, Data],
    about: str,
    outputs: str = "y",
) -> Recipe:
    """A case with just those of the inputs, the constants and the usual numbers that its nodes read."""
    read = set(re.findall(r"\w+", nodes))
    fed = [{key: data for key, data in feed.items() if key in read} for feed in feeds]
    stated = {key: data for key, data in {**_NUMBERS, **constants}.items() if key in read}
    graph = f"({', '.join(fed[0])}) => ({outputs}) {{ {nodes} }}"
    return recipe(name, purpose, graph, *fed, constants=stated, opset=12, about=[about], rtol=5e-5, atol=5e-5)


def layer_norm(y: str, x: str) -> str:
    return f"""
        {y}_mean = ReduceMean <axes = [-1]> ({x})  {y}_centred = Sub({x}, {y}_mean)  {y}_squares = Pow({y}_centred, two)
        {y}_variance = ReduceMean <axes = [-1]> ({y}_squares)  {y}_padded = Add({y}_variance, epsilon)
        {y}_deviation = Sqrt({y}_padded)  {y}_unit = Div({y}_centred, {y}_deviation)
        {y}_scaled = Mul({y}_unit, gamma)  {y} = Add({y}_scaled, beta)"""


def length_of(y: str, x: str, axis: int) -> str:
    """One size of a tensor, as a list of one number."""
    return f"""
        {y}_shape = Shape({x})  {y}_size = Gather <axis = 0> ({y}_shape, at{axis})
        {y} = Unsqueeze <axes = [0]> ({y}_size)"""


def view(y: str, x: str, *sizes: str) -> str:
    """`x.view(batch, length, *sizes)`."""
    return f"""{length_of(f"{y}_batch", x, 0)} {length_of(f"{y}_length", x, 1)}
        {y}_sizes = Concat <axis = 0> ({y}_batch, {y}_length, {", ".join(sizes)})  {y} = Reshape({x}, {y}_sizes)"""


def additive_mask(*, is_cast: bool = True, low: str = "very_low") -> str:
    """`mask_bias`, which is 0 for a token of `mask` and very low for its padding."""
    cast = "kept = Cast <to = 1> (mask_4d)" if is_cast else ""
    return f"""
        mask_3d = Unsqueeze <axes = [1]> (mask)  mask_4d = Unsqueeze <axes = [2]> (mask_3d)  {cast}
        dropped = Sub(one, {"kept" if is_cast else "mask_4d"})  mask_bias = Mul(dropped, {low})"""


def parameters(*layers: str, width: int = HIDDEN) -> dict[str, Data]:
    """The weights and the bias of each linear layer, and those of the norms."""
    found: dict[str, Data] = {"gamma": floats(HIDDEN, low=0.5, high=1.5), "beta": floats(HIDDEN, low=-0.5, high=0.5)}
    for layer in layers:
        found |= {
            f"{layer}_w": floats(HIDDEN, width, low=-0.5, high=0.5),
            f"{layer}_b": floats(width, low=-0.5, high=0.5),
        }
    return found


def padding_mask(batch: int, length: int) -> list[list[int]]:
    """The first entry is whole, and each other ends earlier."""
    return [[int(at < max(length - 2 * entry, 1)) for at in range(length)] for entry in range(batch)]
