"""How a plain NumPy function becomes a reference op."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from epgate.tensors.values import Array

MICROSOFT, ML = "com.microsoft", "ai.onnx.ml"

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Call:
    """One evaluation of one node."""

    inputs: Sequence[Any]
    """In the node's order. An omitted input is None."""
    attributes: Mapping[str, Any]
    """Only those that the node states."""
    opset: int
    output_count: int = 1

    def input(self, position: int) -> Array | None:
        return self.inputs[position] if position < len(self.inputs) else None


@dataclass(frozen=True)
class Dissent:
    """Why, and for which calls alone, ONNX's stock op may raise or give another answer than ours."""

    reason: str
    applies: Callable[[Call], bool]


@dataclass(frozen=True)
class ReferenceOp:
    name: str
    domain: str
    function: Callable[..., Any]
    dissents: Sequence[Dissent]
    wants: Sequence[str]
    """Those of `opset` and `output_count` that the function takes."""

    def __call__(self, call: Call) -> tuple[Any, ...]:
        outputs = self.function(*call.inputs, **call.attributes, **{name: getattr(call, name) for name in self.wants})
        return outputs if isinstance(outputs, tuple) else (outputs,)


OPS: dict[tuple[str, str], ReferenceOp] = {}


def op(name: str, *, domain: str = "", dissents: Sequence[Dissent] = ()) -> Callable[[Function], Function]:
    """Makes a function the reference of an op, in every opset.

    Inputs arrive by position, and attributes by keyword, so the function's defaults are the spec's. The keywords
    `opset` and `output_count` receive the model's opset and the node's number of outputs. It returns an array, or a
    tuple with every output that the op can have.
    """

    def register(function: Function) -> Function:
        if (domain, name) in OPS:
            raise ValueError(f"{name} has two references")
        wants = [keyword for keyword in ("opset", "output_count") if keyword in inspect.signature(function).parameters]
        OPS[domain, name] = ReferenceOp(name, domain, function, dissents, wants)
        return function

    return register
