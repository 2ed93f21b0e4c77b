"""Calls into `libonnxruntime`, by the place that each function has in `OrtApi`. That table only ever grows."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Iterable
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_size_t, c_uint32, c_void_p
from typing import Any

from .places import PLACES

_NEWEST_API = 23
_API_WITH_PLUGINS, _FIRST_PLACE_OF_PLUGINS = 22, 301
_CODES = (
    "SUCCESS FAIL INVALID_ARGUMENT NO_SUCHFILE NO_MODEL ENGINE_ERROR RUNTIME_EXCEPTION INVALID_PROTOBUF MODEL_LOADED "  # noqa: SIM905
    "NOT_IMPLEMENTED INVALID_GRAPH EP_FAIL".split()
)


class Library:
    def __init__(self, path: str) -> None:
        entry = ctypes.CDLL(path).OrtGetApiBase
        entry.restype = POINTER(c_void_p)
        get_api, get_version = entry()[:2]
        self.version = str(CFUNCTYPE(c_char_p)(get_version)().decode())
        self.api_version = min(int(re.findall(r"\d+", self.version)[1]), _NEWEST_API)
        self._table: Any = CFUNCTYPE(POINTER(c_void_p), c_uint32)(get_api)(self.api_version)
        if not self._table:
            raise RuntimeError(f"it is ONNX Runtime {self.version}, and refuses version {self.api_version} of its API")
        self._functions: dict[str, Any] = {}

    def raw(self, name: str, *arguments: Any) -> int:
        """Every argument and result is a pointer or a whole number, and so fits a word."""
        if name not in self._functions:
            if PLACES[name] >= _FIRST_PLACE_OF_PLUGINS and self.api_version < _API_WITH_PLUGINS:
                raise RuntimeError(f"ONNX Runtime {self.version} takes no plugins")
            self._functions[name] = CFUNCTYPE(c_void_p, *[c_void_p] * len(arguments))(self._table[PLACES[name]])
        return self._functions[name](*(each.encode() if isinstance(each, str) else each for each in arguments)) or 0

    def call(self, name: str, *arguments: Any) -> None:
        """Raises on a status, in the words of the Python package, so that known issues hold for both."""
        if status := self.raw(name, *arguments):
            code = self.raw("GetErrorCode", status) & 0xFFFFFFFF
            message = ctypes.string_at(self.raw("GetErrorMessage", status)).decode(errors="replace")
            self.raw("ReleaseStatus", status)
            raise RuntimeError(
                f"[ONNXRuntimeError] : {code} : {_CODES[code] if code < len(_CODES) else 'ERROR'} : {message}"
            )

    def get(self, name: str, *arguments: Any) -> int:
        """Calls a function whose last argument receives its result."""
        result = c_size_t()
        self.call(name, *arguments, byref(result))
        return result.value

    def listed(self, name: str, *arguments: Any) -> list[int]:
        """Calls a function whose last two arguments receive an array of pointers and its length."""
        array = POINTER(c_void_p)()
        length = self.get(name, *arguments, byref(array))
        return list(array[:length]) if length else []

    def own(self, kind: str, address: int, *kept: object) -> Handle:
        return Handle(self, kind, address, kept)


class Handle:
    """An object of the library, which is released with its last reference. `kept` lives as long."""

    def __init__(self, library: Library, kind: str, address: int, kept: object) -> None:
        self._library, self._kind, self._as_parameter_, self._kept = library, kind, address, kept

    def __del__(self) -> None:
        self._library.raw(f"Release{self._kind}", self._as_parameter_)


def texts(values: Iterable[str]) -> Any:
    encoded = [value.encode() for value in values]
    return (c_char_p * len(encoded))(*encoded)


def pointers(values: Iterable[Handle | int]) -> Any:
    addresses: list[Any] = [getattr(value, "_as_parameter_", value) for value in values]
    return (c_void_p * len(addresses))(*addresses)


def path_of(path: str) -> Any:
    return ctypes.c_wchar_p(path) if os.name == "nt" else os.fsencode(path)
