"""The inputs of a decoder with a cache, which must agree with each other and with the step before."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import onnx

from epgate.tensors.values import Array, Value

_PAST = re.compile(r"past_key_values|past", re.IGNORECASE)


class Decoder:
    """Rewrites generated inputs: first into a prompt, and then into steps of one token on the cache so far."""

    def __init__(self, graph: onnx.GraphProto, ours: Collection[str]) -> None:
        """`ours` are the inputs that the user has left to us."""
        outputs = {value.name for value in graph.output}
        inputs = {value.name: _open_axes(value) for value in graph.input if value.name in ours}
        names = ((name, present) for name in inputs for present in _names_of_the_present(name))
        self.caches = {name: present for name, present in names if present in outputs and "encoder" not in name}
        """The output that feeds each input at the next step."""
        self._growing = {name: max(inputs[name]) for name in self.caches if max(inputs[name], default=0)}
        self._others = {name: axes for name, axes in inputs.items() if not _PAST.search(name) and "encoder" not in name}

    def prompt(self, drawn: Mapping[str, Value], *, is_empty: bool) -> dict[str, Value]:
        """The first step. Unless its cache `is_empty`, that stays as it was drawn."""
        emptied = {name: _first(drawn[name], 0, axis) for name, axis in self._growing.items() if is_empty}
        return self._agreeing({**drawn, **emptied})

    def step(self, drawn: Mapping[str, Value], before: Mapping[str, Value]) -> dict[str, Value]:
        """The step after the one whose outputs were `before`."""
        tokens = {name: _first(drawn[name], 1, 1) for name, axes in self._others.items() if 1 in axes}
        return self._agreeing({**drawn, **tokens, **{name: before[present] for name, present in self.caches.items()}})

    def _agreeing(self, inputs: dict[str, Value]) -> dict[str, Value]:
        """Makes the mask cover the cache and the new tokens, and the positions go on from the cache."""
        arrays = {name: value for name, value in inputs.items() if isinstance(value, np.ndarray)}
        others = {name: arrays[name] for name in self._others if name in arrays}
        tokens = (value for name, value in others.items() if value.ndim > 1 and not re.search("mask|position", name))
        new = next((value.shape[1] for value in tokens), None)
        past = next((arrays[name].shape[axis] for name, axis in self._growing.items()), None)
        if new is None or past is None:
            return inputs
        for name, value in others.items():
            if "mask" in name and value.ndim == 2 and 1 in self._others[name]:
                inputs[name] = np.ones((len(value), past + new), value.dtype)
            elif "position" in name and value.ndim:
                positions = np.arange(past, past + new, dtype=value.dtype)
                inputs[name] = np.broadcast_to(positions, (*value.shape[:-1], new)).copy()
            elif "use_cache" in name:
                inputs[name] = np.full_like(value, past > 0)
        return inputs


def _names_of_the_present(name: str) -> list[str]:
    words = ("present", "present_key_values", "new_past")
    return [_PAST.sub(word, name, count=1) for word in words] if _PAST.search(name) else []


def _open_axes(value: onnx.ValueInfoProto) -> list[int]:
    """The axes that have no fixed size, but for a batch."""
    dims = enumerate(value.type.tensor_type.shape.dim)
    return [axis for axis, dim in dims if not dim.dim_value > 0 and "batch" not in dim.dim_param.lower()]


def _first(value: Value, length: int, axis: int) -> Array:
    assert isinstance(value, np.ndarray)
    return value.take(np.arange(length), axis)
