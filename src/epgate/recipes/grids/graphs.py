"""Graphs for rows of a table: a few nodes side by side, each with an output that is named for what it tests."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations.neighbours import tensor_text
from epgate.tensors.values import Array

Attribute: TypeAlias = str | float | Sequence[float] | Sequence[str] | Array | None
Attributes: TypeAlias = Mapping[str, Attribute]


def call(op: str, *inputs: str, **attributes: Attribute) -> str:
    """The right-hand side of a node in ONNX text, such as `Concat <axis = 1> (a, b)`. None omits an attribute."""
    stated = ", ".join(f"{name} = {_text(value)}" for name, value in attributes.items() if value is not None)
    named = ", ".join(name or '""' for name in inputs)
    return f"{op} {f'<{stated}> ' if stated else ''}({named})"


def _text(value: Attribute) -> str:
    if isinstance(value, np.ndarray):
        return tensor_text(value)
    return json.dumps(value, ensure_ascii=False).replace("NaN", "nan").replace("Infinity", "inf")


def grid_case(
    name: str,
    purpose: str,
    outputs: Mapping[str, str],
    *feeds: Mapping[str, Data],
    before: str = "",
    constants: Mapping[str, Data] | None = None,
    opset: int = 13,
    about: Sequence[str] = (),
    rtol: float | None = None,
    atol: float | None = None,
    types: Mapping[str, str] | None = None,
) -> Recipe:
    """A recipe whose graph has the nodes `before`, then one node for each of `outputs`.

    A key of `outputs` names a node's outputs, and its value is a `call`. Inputs and constants that no node reads are
    left out. Unless `about` says otherwise, the case is about the ops that give the outputs. `types` are those of
    the inputs and outputs that are no tensors.
    """
    nodes = "\n".join([before, *(f"{names} = {node}" for names, node in outputs.items())])
    read = set(re.findall(r"\w+", nodes))
    fed = [{key: data for key, data in feed.items() if key in read} for feed in feeds]
    given = [name for names in outputs for name in re.findall(r"\w+", names)]
    ends = [", ".join(f"{(types or {}).get(name, '')} {name}" for name in names) for names in (fed[0], given)]
    return recipe(
        re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-"),
        purpose,
        f"({ends[0]}) => ({ends[1]}) {{ {nodes} }}",
        *fed,
        constants={key: data for key, data in (constants or {}).items() if key in read},
        opset=opset,
        about=about or list(dict.fromkeys(node.split()[0].rpartition(".")[2] for node in outputs.values())),
        rtol=rtol,
        atol=atol,
    )


def label(prefix: str, numbers: Sequence[int]) -> str:
    """A value's name with numbers in it, such as `perm_0_2_1`."""
    return "_".join([prefix, *map(str, numbers)])


def linked(case: Recipe, page: str, *fixed_by: int) -> Recipe:
    """The case with a page of ONNX Runtime's repository, such as `issues/23396`, and the fixes' numbers."""
    return case.stating(upstream=(f"https://github.com/microsoft/onnxruntime/{page}",), fixed_by=fixed_by)
