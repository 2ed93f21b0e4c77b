"""Short forms for this family's recipes, which list each input's values from run to run."""

from collections.abc import Mapping, Sequence

import onnx

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe, recipe

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1


def sized(*shapes: Sequence[int]) -> list[Data]:
    """Random floats of each shape in turn."""
    return [floats(*shape) for shape in shapes]


def fixed(*shape: int, times: int = 3) -> list[Data]:
    """Random floats of one shape, with other values in each run."""
    return [floats(*shape)] * times


def runs(**inputs: Sequence[Data]) -> list[dict[str, Data]]:
    """Data sets. Where a shape tensor is fed, the first three are the min, the opt and the max of a shape profile."""
    return [dict(zip(inputs, values, strict=True)) for values in zip(*inputs.values(), strict=True)]


def node(
    name: str,
    purpose: str,
    text: str,
    *,
    opset: int = 13,
    constants: Mapping[str, Data] | None = None,
    **inputs: Sequence[Data],
) -> Recipe:
    """A graph of the one node in `text`, such as `y = Tile(x, repeats)`."""
    parsed = onnx.parser.parse_node(text)
    graph = f"({', '.join(inputs)}) => ({', '.join(parsed.output)}) {{ {text} }}"
    return recipe(name, purpose, graph, *runs(**inputs), constants=constants, opset=opset, about=[parsed.op_type])
