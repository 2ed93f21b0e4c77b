"""Drives tract, through its Python package."""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tract

from ... import staging, wire
from ...protocol import Answer, Model, Settings
from .. import FaultError

_NOT_IMPLEMENTED = re.compile(
    r"Unimplemented\(|can not be typed|Unknown DatumType|\b(?:[Uu]nsupported|not supported|does not support)\b"
    r"|graph input .* has no type value"  # as it says of a sequence, a map or an optional
)
_NODE_NAME = re.compile(r'"[^"]*"')
_GRAPH_DUMP = re.compile(r"ModelPatch \{.*")


class Session:
    """tract compiles a model for given input shapes, so there is one runnable for each set of them."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._runnables: dict[tuple[str, ...], Any] = {}
        parsed = _parsed(model)
        self._names = [parsed.input_name(index) for index in range(parsed.input_count())]

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        if overridden := sorted(inputs.keys() - self._names):
            raise FaultError("no-kernel", f"tract cannot override an initializer: {', '.join(overridden)}")
        tensors = [inputs[name] for name in self._names]
        facts = tuple(map(_fact_of, tensors))
        if facts not in self._runnables:
            with _classified("load"):
                self._runnables[facts] = self._compiled(facts)
        with _classified(None):
            return [_array_of(output) for output in self._runnables[facts].run(tensors)]

    def placement(self) -> None:
        return None

    def _compiled(self, facts: tuple[str, ...]) -> Any:
        model = _parsed(self._model)
        for index, fact in enumerate(facts):
            model.set_input_fact(index, fact)
        return model.into_model().into_runnable()


class Adapter:
    def __init__(self, lane: dict[str, Any]) -> None:
        if not hasattr(tract.lib, "tract_onnx_load_with_options"):
            raise RuntimeError(f"it is tract {tract.version()}, which lacks the loader options of 0.23.9")
        os.environ.update(RUST_BACKTRACE="0", RUST_LIB_BACKTRACE="0")

    def describe(self) -> dict[str, Any]:
        files = Path(tract.__file__).parent.iterdir()
        libraries = sorted(str(path) for path in files if path.suffix in (".so", ".pyd"))
        return {"version": tract.version(), "providers": [], "libraries": libraries}

    def load(self, model: Model, settings: Settings, *, is_timed: bool) -> Session:
        if model.path.lower().endswith(".ort"):
            raise FaultError("no-kernel", "tract reads no model in ORT format")
        with _classified("load"):
            return Session(staging.with_plain_files(model).path)

    def optimize(self, model: Model, settings: Settings) -> Answer:
        raise FaultError("no-kernel", "tract does not show its optimized graph")


def _parsed(model: str) -> Any:
    """Without its `value_info`, whose symbolic dimensions tract would hold against our concrete inputs.

    The Python package of 0.23.9 does not wrap the C function that takes this option.
    """
    onnx, parsed, options = tract.onnx(), ctypes.c_void_p(), b'{"ignore_value_info": true}'
    tract.check(tract.lib.tract_onnx_load_with_options(onnx.ptr, os.fsencode(model), options, ctypes.byref(parsed)))
    return tract.InferenceModel(parsed)


def _fact_of(value: Any) -> str:
    """A tensor's shape and type as tract writes them: `2,6,f32`."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
        raise FaultError("no-kernel", "tract's Python API takes only tensors of numbers and booleans")
    if wire.narrow_type(value) or wire.is_sparse(value):
        raise FaultError("no-kernel", f"tract's Python API takes no {wire.narrow_type(value) or 'sparse'} tensor")
    element = "bool" if value.dtype.kind == "b" else f"{value.dtype.kind}{8 * value.dtype.itemsize}"
    return ",".join([*map(str, value.shape), element])


def _array_of(tensor: Any) -> Any:
    """tract holds an int64 that may be a dimension in a type of its own, which has to be converted."""
    try:
        return tensor.to_numpy()
    except tract.TractError as error:
        if "TDim" not in str(error):
            raise
    return tensor.convert_to(tract.DatumType.I64).to_numpy()


@contextlib.contextmanager
def _classified(stage: Literal["load"] | None) -> Iterator[None]:
    """Tells what tract lacks from its other errors, and puts its chain of causes on one line."""
    try:
        yield
    except tract.TractError as error:
        causes = re.split(r"\s*\n\s*(?:Caused by:|\d+: )?", _GRAPH_DUMP.sub("", str(error)))
        message = ": ".join(filter(None, causes))
        is_lacking = _NOT_IMPLEMENTED.search(_NODE_NAME.sub("", message))
        raise FaultError("no-kernel" if is_lacking else "error", message, stage) from None
