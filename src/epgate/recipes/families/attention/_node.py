"""Cases of one node, whose many optional inputs are given by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import in_type
from epgate.tensors.values import Array

HALF = in_type(np.float16)
PULLS = "https://github.com/microsoft/onnxruntime/pull"


@dataclass(frozen=True)
class Node:
    prefix: str
    op: str
    slots: Sequence[str]
    """The names of all the op's inputs, in order."""
    inputs: Mapping[str, Data | None]
    attributes: Mapping[str, object] = field(default_factory=dict)
    outputs: Sequence[str] = ("y",)
    opset: int = 13

    def given(self, **inputs: Data | None) -> "Node":
        """None omits an input."""
        return replace(self, inputs={**self.inputs, **inputs})

    def having(self, **attributes: object) -> "Node":
        return replace(self, attributes={**self.attributes, **attributes})

    def giving(self, *outputs: str) -> "Node":
        """An empty name omits an output. One that begins with `unread` is computed, but is no output of the graph."""
        return replace(self, outputs=outputs)

    def at(self, opset: int) -> "Node":
        return replace(self, opset=opset)

    def case(self, name: str, behaviour: str) -> Recipe:
        """Two runs with other values. `behaviour` ends the sentence that the op's name begins."""
        feed = {slot: data for slot in self.slots if (data := self.inputs.get(slot)) is not None}
        operands = ", ".join(slot if slot in feed else "" for slot in self.slots).rstrip(", ")
        attributes = ", ".join(f"{key} = {value}" for key, value in self.attributes.items())
        results = [output for output in self.outputs if output and not output.startswith("unread")]
        graph = f"""({", ".join(feed)}) => ({", ".join(results)}) {{
            {", ".join(self.outputs)} = {self.op} {attributes and f"<{attributes}>"} ({operands})
        }}"""
        about = [self.op.rpartition(".")[2]]
        purpose = f"{self.op} {behaviour}."
        return recipe(f"{self.prefix}-{name}", purpose, graph, feed, feed, opset=self.opset, about=about)


def int32(values: object) -> Array:
    return np.array(values, np.int32)


def from_pull(case: Recipe, number: int) -> Recipe:
    """The case shows what that pull request fixed."""
    return case.stating(upstream=(f"{PULLS}/{number}",), fixed_by=(number,))
