"""Drives the onnx-mlir compiler through any command that takes its options. This worker runs on epgate's own Python."""

from __future__ import annotations

import ctypes
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import weakref
from ctypes import POINTER, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from ... import staging, wire
from ...protocol import Answer, Model, Settings
from .. import FaultError

# Anchored, since an unnamed node also gets an attribute like "onnx.Gelu_0".
_OP = re.compile(r'^\s*(?:%[^=\n]+= )?"?onnx\.(\w+)', re.MULTILINE)
_NOT_NODES = {"Constant", "NoValue", "EntryPoint", "Return", "Yield"}
_NO_LOWERING = re.compile(r"failed to legalize operation '(onnx|math)\.|for op onnx\.Custom|not implemented yet")
# A shell or a container adds 128 to the signal: SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV.
_SIGNALS_BEHIND_A_WRAPPER = {132, 134, 135, 136, 139}

_SIGNATURES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "run_main_graph": (c_void_p, c_void_p),
    "omTensorCreate": (c_void_p, c_void_p, POINTER(c_int64), c_int64, c_int),
    "omTensorGetDataPtr": (c_void_p, c_void_p),
    "omTensorGetDataType": (c_int, c_void_p),
    "omTensorGetRank": (c_int64, c_void_p),
    "omTensorGetShape": (POINTER(c_int64), c_void_p),
    "omTensorListCreate": (c_void_p, POINTER(c_void_p), c_int64),
    "omTensorListDestroy": (None, c_void_p),
    "omTensorListGetOmtByIndex": (c_void_p, c_void_p, c_int64),
    "omTensorListGetSize": (c_int64, c_void_p),
}


class Session:
    """A compiled model. The library holds its own runtime, and takes inputs by position."""

    def __init__(self, library: Path, inputs: list[str]) -> None:
        self._inputs = inputs
        self._library = ctypes.CDLL(str(library), use_errno=True)
        weakref.finalize(self, ctypes.CDLL(None).dlclose, c_void_p(self._library._handle))
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(self._library, name)
            function.restype, function.argtypes = result, arguments

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        if overridden := sorted(set(inputs) - set(self._inputs)):
            raise FaultError("no-kernel", f"an initializer is compiled in, and cannot be fed: {overridden[0]}")
        library = self._library
        buffers = [_buffer_of(inputs[name]) for name in self._inputs]  # the tensors only borrow them
        tensors = (c_void_p * len(buffers))(*map(self._tensor, (inputs[name] for name in self._inputs), buffers))
        fed = library.omTensorListCreate(tensors, len(tensors))
        results = library.run_main_graph(fed)
        if not results:
            raise FaultError("error", f"the compiled model failed: {os.strerror(ctypes.get_errno())}")
        count = library.omTensorListGetSize(results)
        outputs = [self._array(library.omTensorListGetOmtByIndex(results, index)) for index in range(count)]
        library.omTensorListDestroy(results)
        library.omTensorListDestroy(fed)
        return outputs

    def placement(self) -> None:
        return None

    def _tensor(self, array: Any, buffer: Any) -> Any:
        element = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        return self._library.omTensorCreate(buffer, (c_int64 * array.ndim)(*array.shape), array.ndim, element)

    def _array(self, tensor: int) -> Any:
        library = self._library
        shape = library.omTensorGetShape(tensor)[: library.omTensorGetRank(tensor)]
        array = np.empty(shape, onnx.helper.tensor_dtype_to_np_dtype(library.omTensorGetDataType(tensor)))
        data = library.omTensorGetDataPtr(tensor)
        if array.dtype == object:
            array.flat[:] = [text.decode() for text in ctypes.cast(data, POINTER(c_char_p))[: array.size]]
        else:
            ctypes.memmove(array.ctypes.data, data, array.nbytes)
        return array


class Adapter:
    def __init__(self, lane: dict[str, Any]) -> None:
        self._command, self._flags = list(lane["command"]), list(lane["flags"])
        stated = f"{lane['file']}: [lanes.{lane['name']}] `command`"
        if not self._command:
            raise RuntimeError(f"it names no compiler ({stated})")
        said = self._call("--version")
        version = re.search(r"onnx-mlir version (\d+(?:\.\d+)+)", said.stdout)
        if not version:
            words = said.stdout.strip()[:300] or "nothing"
            raise RuntimeError(f"`{shlex.join(said.args)}` names no version of onnx-mlir ({stated}). It says {words}")
        self._version = version[1]

    def describe(self) -> dict[str, Any]:
        files = [shutil.which(self._command[0]), *filter(os.path.isfile, self._command[1:])]
        return {"version": self._version, "providers": [], "libraries": list(filter(None, files))}

    def load(self, model: Model, settings: Settings, *, is_timed: bool) -> Session:
        path = _path_of(model)
        graph = onnx.load(path, load_external_data=False).graph
        for value in (*graph.input, *graph.output):
            if not value.type.HasField("tensor_type"):
                raise FaultError("no-kernel", f"a compiled model takes and gives only tensors: {value.name}")
            element = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type or onnx.TensorProto.FLOAT)
            if wire.NARROW_BITS.get(element.name, 8) < 8:
                raise FaultError("no-kernel", f"a compiled model takes and gives no {element.name}: {value.name}")
        constants = {tensor.name for tensor in (*graph.initializer, *(s.values for s in graph.sparse_initializer))}
        with tempfile.TemporaryDirectory() as folder:
            library = self._compile(path, "--EmitLib", Path(folder, "model.so"))
            return Session(library, [value.name for value in graph.input if value.name not in constants])

    def optimize(self, model: Model, settings: Settings) -> Answer:
        with tempfile.TemporaryDirectory() as folder:
            text = self._compile(_path_of(model), "--EmitONNXIR", Path(folder, "model.onnx.mlir")).read_text(
                errors="replace"
            )
        if "onnx.EntryPoint" not in text:
            raise FaultError("error", "the compiler wrote something other than IR in the ONNX dialect")
        return Answer(ops=[op for op in _OP.findall(text) if op not in _NOT_NODES])

    def _compile(self, model: str, target: str, product: Path) -> Path:
        """From a copy: the compiler refuses a hard link, and a container then needs only this one folder."""
        copy = product.with_name("model.onnx")
        _copy_model(model, copy)
        done = self._call(*self._flags, target, "-o", str(product.with_name("model")), str(copy))
        if done.returncode:
            raise _fault(done.returncode, done.stdout.replace(f"{product.parent}{os.sep}", ""))
        if not product.is_file():
            raise FaultError("error", f"the compiler exited with status 0, and wrote no {product.name}")
        return product

    def _call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self._command, *arguments],
            stdin=subprocess.DEVNULL,  # ours carries the requests
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            text=True,
        )


def _path_of(model: Model) -> str:
    if model.path.lower().endswith(".ort"):
        raise FaultError("no-kernel", "onnx-mlir reads no model in ORT format")
    return staging.with_plain_files(model).path


def _copy_model(model: str, copy: Path) -> None:
    content = Path(model).read_bytes()
    if b"location" in content:  # the key under which a tensor names its external data
        onnx.save(onnx.load(model), copy, save_as_external_data=True, location="model.data")
    else:
        copy.write_bytes(content)


def _fault(status: int, said: str) -> FaultError:
    complaint = re.sub(r"(?m)^\[\d+/\d+\] .*\n", "", said).strip()  # without the progress lines
    message = f"the compiler exited with status {status}: {complaint}"
    if _NO_LOWERING.search(complaint):
        return FaultError("no-kernel", message)
    return FaultError("crash" if status < 0 or status in _SIGNALS_BEHIND_A_WRAPPER else "error", message)


def _buffer_of(array: Any) -> Any:
    if array.dtype == object:
        return (c_char_p * array.size)(*(text.encode() for text in array.flat))
    return np.asarray(array, order="C").ctypes.data_as(c_void_p)
