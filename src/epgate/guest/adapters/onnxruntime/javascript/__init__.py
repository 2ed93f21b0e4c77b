"""ONNX Runtime's packages for Node and for the web. A process of Node runs `host.cjs`, and shares the worker's fate."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .... import wire
from ....protocol import Model
from ... import FaultError
from .. import CPU_PROVIDER, packing
from ..api import LOG_ERRORS, LOG_INFO, Options

_TYPES = re.compile(r"bool|object|float(16|32|64)|u?int(4|8|16|32|64)")
_BEYOND_THE_API = re.compile(
    r"Non tensor type is temporarily|[Uu]nsupported (data )?type: |is missing in 'feeds'|Reading data from non-tensor"
)
_WRAPPING = re.compile(r"^(Can't create a session|failed to call OrtRun\(\))\. ERROR_CODE: \d+, ERROR_MESSAGE: ")


class _Node:
    def __init__(self, lane: dict[str, Any]) -> None:
        (theirs_in, ours_out), (ours_in, theirs_out) = os.pipe(), os.pipe()
        arguments = [
            str(Path(__file__).with_name("host.cjs")),
            lane["location"],
            lane["api"],
            str(theirs_in),
            str(theirs_out),
        ]
        self._process = subprocess.Popen(
            ["node", *arguments], stdin=subprocess.DEVNULL, pass_fds=(theirs_in, theirs_out)
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self._requests, self._answers = os.fdopen(ours_out, "wb"), os.fdopen(ours_in, "rb")

    def ask(self, request: dict[str, Any], contents: Sequence[bytes] = ()) -> dict[str, Any]:
        text = json.dumps(request).encode()
        with contextlib.suppress(BrokenPipeError):
            self._requests.writelines([len(text).to_bytes(4, "little"), text, *contents])
            self._requests.flush()
        answer: dict[str, Any] = json.loads(self.read(int.from_bytes(self.read(4), "little")))
        if "error" not in answer:
            return answer
        message = _WRAPPING.sub("", answer["error"])
        if _BEYOND_THE_API.search(message):
            raise FaultError("no-kernel", f"the JavaScript API has no such value: {message}")
        raise RuntimeError(message)

    def read(self, size: int) -> bytes:
        """If Node has died, the worker dies in the same way, since that is what epgate reports."""
        if len(content := self._answers.read(size)) < size:
            if (status := self._process.wait()) < 0:
                with contextlib.suppress(OSError):
                    signal.signal(-status, signal.SIG_DFL)
                os.kill(os.getpid(), -status)
            os._exit(abs(status))
        return content


class Loaded:
    def __init__(self, node: _Node, number: int, inputs: Sequence[str]) -> None:
        self._node, self._number, self._inputs = node, number, inputs

    def __del__(self) -> None:
        self._node.ask({"task": "release", "id": self._number})

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        tensors, contents = [], []
        for name, value in inputs.items():
            self._check(name, value)
            is_text = value.dtype.kind == "O"
            contents.append(b"" if is_text else packing.data_of(value))
            kind = (
                {"type": "string", "strings": value.ravel().tolist()} if is_text else {"type": packing.type_name(value)}
            )
            tensors.append({"name": name, "dims": value.shape, "size": len(contents[-1]), **kind})
        outputs = self._node.ask({"task": "run", "id": self._number, "tensors": tensors}, contents)["tensors"]
        return list(map(_array_of, outputs, [self._node.read(each["size"]) for each in outputs]))

    def run_bound(self, inputs: dict[str, Any]) -> list[Any]:
        raise FaultError("no-kernel", "the JavaScript API has no IOBinding")

    def end_profiling(self) -> str:
        raise FaultError("no-kernel", "the JavaScript API does not say where its profile is")

    def _check(self, name: str, value: Any) -> None:
        """Node would pass over an input that it does not list, and answer from the initializer."""
        if not isinstance(value, np.ndarray) or wire.is_sparse(value) or not _TYPES.fullmatch(packing.type_name(value)):
            raise FaultError(
                "no-kernel", "the JavaScript API has no such value: it takes dense tensors of common types"
            )
        if name not in self._inputs:
            raise FaultError("no-kernel", "the JavaScript API cannot override an initializer")


def _array_of(tensor: dict[str, Any], content: bytes) -> Any:
    if tensor["type"] == "string":
        return np.array(tensor["strings"], object).reshape(tensor["dims"])
    return packing.array_from(content, tensor["type"], tensor["dims"])


class Api:
    def __init__(self, lane: dict[str, Any]) -> None:
        self._lane, self.folder, self._numbers = lane, lane["location"], itertools.count()
        self.version = str(json.loads(Path(self.folder, "package.json").read_bytes())["version"]).partition("-")[0]
        self._node: _Node | None = None

    def providers(self) -> list[str]:
        return [CPU_PROVIDER]

    def describe(self) -> dict[str, Any]:
        files = (
            file for pattern in ("bin/**/*onnxruntime*", "dist/*.wasm") for file in Path(self.folder).glob(pattern)
        )
        return {"libraries": sorted(str(file) for file in files if file.is_file())}

    def kernels(self) -> list[str]:
        return []

    def register(self, library: str) -> bool:
        raise RuntimeError("the JavaScript API takes no plugins")

    def load(self, model: Model, options: Options) -> Loaded:
        node = self._node = self._node or _Node(self._lane)  # not sooner, since each fork of the worker needs its own
        stated = {
            "executionProviders": ["wasm" if self._lane["api"] == "web" else "cpu"],
            "graphOptimizationLevel": "disabled" if options.level == "none" else options.level,
            "intraOpNumThreads": options.threads,
            "logSeverityLevel": LOG_INFO if options.log else LOG_ERRORS,
            "enableCpuMemArena": options.has_arena,
            "optimizedModelFilePath": options.saved_to or None,
            "freeDimensionOverrides": dict(model.dimensions) or None,
            "extra": _nested(options.with_disabled_as_an_entry()),
        }
        number, own = next(self._numbers), {key: value for key, value in stated.items() if value is not None}
        source = {"path": model.path, "from_bytes": options.from_bytes, "data_files": model.data_files}
        return Loaded(node, number, node.ask({"task": "load", "id": number, "options": own, **source})["inputs"])


def _nested(entries: dict[str, str]) -> dict[str, Any]:
    """The API takes `a.b` as a key `b` inside `a`."""
    top: dict[str, Any] = {}
    for key, value in entries.items():
        *folders, last = key.split(".")
        inner = top
        for folder in folders:
            inner = inner.setdefault(folder, {})
        inner[last] = value
    return top
