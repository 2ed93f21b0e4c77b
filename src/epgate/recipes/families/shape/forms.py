"""Short forms for this family's recipes, which list each input's values from run to run."""

import json
import re
from collections.abc import Mapping, Sequence

import onnx

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe, recipe

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1
ISSUES = "https://github.com/microsoft/onnxruntime/issues"
PULLS = "https://github.com/microsoft/onnxruntime/pull"

_CALL = re.compile(r"(= [A-Z]\w* ?(?:<[^<>]*> )?)(\([^()]*\))")
_LITERAL = re.compile(r"\[[^\]]*\]|(?<!\w)-?\d[\d.]*")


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


def graph(
    name: str,
    purpose: str,
    text: str,
    about: str,
    *,
    opset: int = 13,
    constants: Mapping[str, Data] | None = None,
    **inputs: Sequence[Data],
) -> Recipe:
    """A graph whose nodes may take numbers and lists, as in `Slice(x, [0], [-1])`. Each becomes an initializer."""
    literals: dict[str, Data] = {}

    def initializer(literal: re.Match[str]) -> str:
        label = re.sub(r"\W+", "_", f"const {literal[0]}".replace("-", "minus ").replace("[", "list ")).rstrip("_")
        literals[label] = json.loads(literal[0])
        return label

    text = _CALL.sub(lambda call: call[1] + _LITERAL.sub(initializer, call[2]), text)
    literals.update(constants or {})
    return recipe(name, purpose, text, *runs(**inputs), constants=literals, opset=opset, about=about.split())
