"""Drives ONNX Runtime, from 1.15 on."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path
from typing import Any

import onnxruntime as ort

from .adapter import ERROR, NO_KERNEL, REFUSED, TOO_NEW, RuntimeFaultError

_LEVELS = {
    "none": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
    "basic": ort.GraphOptimizationLevel.ORT_ENABLE_BASIC,
    "extended": ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
}
_TOO_NEW = re.compile(r"Unsupported model IR version|only \*guarantees\* support for models stamped")
_NO_KERNEL = re.compile(
    r"Could not find an implementation for|Failed to find kernel for|Kernel not found"
    r"|is not a registered function/op|No Op registered for"
)
_ONLY_ERRORS = 3
_OLDEST = (1, 15)


class Session:
    def __init__(self, session: Any) -> None:
        self._session = session

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        return list(self._session.run(None, inputs))


class Adapter:
    def __init__(self, lane: dict[str, Any]) -> None:
        if tuple(map(int, re.findall(r"\d+", ort.__version__)[:2])) < _OLDEST:
            raise RuntimeError(f"it is ONNX Runtime {ort.__version__}, and epgate drives 1.15 and later")
        self._provider = lane["provider"]
        available = ort.get_available_providers()
        if self._provider not in available:
            raise RuntimeError(f"it has no {self._provider}, only {', '.join(available)}")
        ort.set_default_logger_severity(_ONLY_ERRORS)

    def describe(self) -> dict[str, Any]:
        native = Path(ort.__file__).with_name("capi").glob("*onnxruntime*")
        return {
            "version": ort.__version__,
            "providers": ort.get_available_providers(),
            "libraries": sorted(str(path) for path in native if re.search(r"\.(so|pyd|dll|dylib)\b", path.name)),
        }

    def load(self, model: str, level: str) -> Session:
        return Session(self._loaded(model, level))

    def optimize(self, model: str, level: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="epgate-") as scratch:
            optimized = Path(scratch, "optimized.onnx")
            self._loaded(model, level, str(optimized))
            return optimized.read_bytes()

    def _loaded(self, model: str, level: str, save_to: str = "") -> Any:
        try:
            return self._session(model, level, save_to)
        except Exception as error:
            raise RuntimeFaultError(self._kind_of_refusal(model, level, str(error)), str(error)) from None

    def _session(self, model: str, level: str, save_to: str = "") -> Any:
        options = ort.SessionOptions()
        options.optimized_model_filepath = save_to
        options.graph_optimization_level = _LEVELS[level]
        # Cases run side by side, one to a core, and starting a thread pool costs more than most of them do.
        options.intra_op_num_threads = 1
        session = ort.InferenceSession(model, options, providers=[self._provider], enable_fallback=0)
        session.disable_fallback()
        return session

    def _kind_of_refusal(self, model: str, level: str, message: str) -> str:
        """A model that loads as written was broken by the optimizer, even if what is missing then is a kernel."""
        if _TOO_NEW.search(message):
            return TOO_NEW
        if level != "none":
            try:
                self._session(model, "none")
            except Exception as error:
                if _NO_KERNEL.search(str(error)) and not _NO_KERNEL.search(message):
                    return ERROR
            else:
                return ERROR
        return NO_KERNEL if _NO_KERNEL.search(message) else REFUSED
