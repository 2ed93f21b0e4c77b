"""The graphs that the family's recipes start from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import in_type

HALF = in_type(np.float16)
ISSUES = "https://github.com/microsoft/onnxruntime/issues"


@dataclass(frozen=True)
class Form:
    """A graph as named steps, so that a recipe states only the steps and the values in which it differs."""

    prefix: str
    steps: Mapping[str, str]
    inputs: Mapping[str, Data]
    constants: Mapping[str, Data] = field(default_factory=dict)
    about: Sequence[str] = ()
    opset: int = 11

    def but(self, **changes: str | Data) -> "Form":
        """Text replaces a step or adds one. Data replaces an input or a constant, or adds a constant."""
        steps = {name: change for name, change in changes.items() if isinstance(change, str)}
        data = {name: change for name, change in changes.items() if name not in steps}
        return replace(
            self,
            steps={**self.steps, **steps},
            inputs={name: data.get(name, value) for name, value in self.inputs.items()},
            constants={**self.constants, **{name: data[name] for name in data if name not in self.inputs}},
        )

    def at(self, opset: int) -> "Form":
        return replace(self, opset=opset)

    def case(self, name: str, purpose: str) -> Recipe:
        """Two runs of the steps that `y` depends on."""
        needed = dict.fromkeys(self._leading_to("y"))
        nodes = "\n".join(f"{step} = {self.steps[step]}" for step in needed if step in self.steps)
        feed = {key: value for key, value in self.inputs.items() if key in needed}
        return recipe(
            f"{self.prefix}-{name}",
            purpose,
            f"({', '.join(feed)}) => (y) {{ {nodes} }}",
            feed,
            feed,
            constants={key: value for key, value in self.constants.items() if key in needed and key not in self.steps},
            opset=self.opset,
            about=self.about,
        )

    def _leading_to(self, name: str) -> list[str]:
        operands = self.steps[name].rpartition("(")[2].rstrip(")").split(", ") if name in self.steps else []
        return [*(earlier for operand in operands for earlier in self._leading_to(operand)), name]


def mean_of(value: str, *axes: int) -> str:
    return f"ReduceMean <axes = {list(axes)}> ({value})"


def rounded_stepwise(case: Recipe) -> Recipe:
    """The golden rounds to float16 after each of up to a dozen steps, where a fused kernel rounds once."""
    return case.stating(rtol=1e-2, atol=1e-2)


# An epsilon this large shows in the result, so that a fusion cannot put a default in its place unnoticed.
_CONSTANTS: dict[str, Data] = {"two": 2.0, "epsilon": 0.125, "scale": floats(8), "bias": floats(8)}
_ROOT = {"padded": "Add(variance, epsilon)", "root": "Sqrt(padded)", "variance": mean_of("squares", -1)}

LAYER_NORM = Form(
    "spelled",
    {
        "mean": mean_of("x", -1),
        "centred": "Sub(x, mean)",
        "squares": "Pow(centred, two)",
        **_ROOT,
        "normalized": "Div(centred, root)",
        "scaled": "Mul(normalized, scale)",
        "y": "Add(scaled, bias)",
    },
    {"x": floats(2, 3, 8)},
    _CONSTANTS,
    about=["ReduceMean"],
)
RMS_NORM = Form(
    "spelled-rms",
    {"squares": "Pow(x, two)", **_ROOT, "normalized": "Div(x, root)", "y": "Mul(normalized, scale)"},
    {"x": floats(2, 3, 8)},
    _CONSTANTS,
    about=["ReduceMean"],
)
