"""What the user says about inputs that are generated: `--dim`, `--shape`, `--range` and `--value`."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from epgate.cases.data_sets import Signature
from epgate.common.errors import EpgateError
from epgate.common.suggest import did_you_mean

_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True)
class InputOptions:
    dims: dict[str, list[int]]
    """The size of a symbolic dimension in each data set."""
    shapes: dict[str, list[int]]
    ranges: dict[str, tuple[float, float]]
    values: dict[str, list[float]]

    @property
    def inputs(self) -> set[str]:
        """The inputs that an option names."""
        return {*self.shapes, *self.ranges, *self.values}


def read_input_options(
    signature: Signature, dims: Sequence[str], shapes: Sequence[str], ranges: Sequence[str], values: Sequence[str]
) -> InputOptions:
    inputs = [value.name for value in signature.inputs]
    whole = [dim.dim_param for value in signature.inputs for dim in value.type.tensor_type.shape.dim]
    symbols = dict.fromkeys(n for name in whole for n in (name, *terms_of(name)) if n and not n.isdecimal())
    return InputOptions(
        _pairs("--dim", dims, symbols, "symbolic dimension", _sizes, "NAME=4, or NAME=1,4 for two data sets"),
        _pairs("--shape", shapes, inputs, "input", _shape, "NAME=1x3x224x224"),
        _pairs("--range", ranges, inputs, "input", _ends, "NAME=LOW:HIGH, the lower first"),
        _pairs("--value", values, inputs, "input", _numbers, "NAME=1 or NAME=2,3,4"),
    )


def terms_of(symbol: str) -> list[str]:
    """Splits a dimension that is a sum, which exporters write as `past_length + 1`."""
    return [term.strip() for term in symbol.split("+")]


def _pairs(
    option: str, texts: Sequence[str], names: Collection[str], what: str, parse: Callable[[str], _Parsed], form: str
) -> dict[str, _Parsed]:
    parsed = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.rpartition("="))
        if equals and name not in names:
            raise EpgateError(
                f"{option} {text}: the model has no {what} {name!r}.{did_you_mean(name, names)} "
                f"It has: {', '.join(names) or 'none'}"
            )
        try:
            if not equals:
                raise ValueError(text)
            parsed[name] = parse(value)
        except (ValueError, OverflowError):
            raise EpgateError(f"{option} {text}: write it as {form}") from None
    return parsed


def _sizes(text: str) -> list[int]:
    sizes = [int(part) for part in text.split(",")]
    if min(sizes) < 0:
        raise ValueError(text)
    return sizes


def _shape(text: str) -> list[int]:
    listed = re.sub("[xX]", ",", text.strip("[]() ,"))
    return _sizes(listed) if listed else []


def _numbers(text: str) -> list[float]:
    """Parses a list of numbers. Integers stay integers, since a float cannot hold every int64."""
    parts = [part.strip().lower() for part in text.strip("[]() ").split(",")]
    parts = [{"true": "1", "false": "0"}.get(part, part) for part in parts]
    return [int(part) if re.fullmatch(r"[-+]?\d+", part) else float(part) for part in parts]


def _ends(text: str) -> tuple[float, float]:
    low, high = _numbers(re.sub(r":|\.\.", ",", text))
    if not (low <= high and math.isfinite(high - low)):
        raise ValueError(text)
    return low, high
