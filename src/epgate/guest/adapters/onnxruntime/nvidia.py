"""Loads NVIDIA's libraries from their Python packages, where the loader would not look for them."""

from __future__ import annotations

import contextlib
import ctypes
import sys
from pathlib import Path

# Each after those that it needs.
_IN_ORDER = (
    *("cudart", "nvJitLink", "nvrtc", "cublasLt", "cublas", "cufft", "curand", "cudnn"),
    *("nvinfer", "nvinfer_plugin", "nvonnxparser"),
)
_CUDNN = ("libcudnn.so.9", "libcudnn.so.8")


def load_libraries(beside_the_runtime: Path) -> None:
    """Raises without cuDNN. The provider starts without it, and would then fail case by case."""
    if not (beside_the_runtime / "libonnxruntime_providers_cuda.so").exists():
        return
    folders = [
        folder
        for entry in sys.path
        for pattern in ("nvidia/*/lib", "tensorrt_libs")
        for folder in Path(entry).glob(pattern)
    ]
    for name in _IN_ORDER:
        for library in (file for folder in folders for file in folder.glob(f"lib{name}.so.*")):
            ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
    for name in _CUDNN:
        with contextlib.suppress(OSError):
            ctypes.CDLL(name)
            return
    raise RuntimeError(f"it cannot load cuDNN ({' or '.join(_CUDNN)})")
