"""ONNX Runtime's shared library."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ....protocol import Model
from ... import FaultError
from .. import CPU_PROVIDER, carriers
from ..api import LOG_ERRORS, LOG_INFO, Options
from .library import Handle, Library, path_of, pointers, texts
from .values import OPTIONAL, Values

_LEVELS = {"none": 0, "basic": 1, "extended": 2, "all": 99}
_API_THAT_DISABLES_OPTIMIZERS = 18
_FIRST_THAT_FINDS_LOST_OUTPUTS = (1, 23, 1)
"""From then on the Python package asks where each output will be, which raises if an optimizer has lost one."""
# These take their options in a structure of their own: how the API spells each, and the end of its function's name.
_WITH_A_STRUCTURE = {"CUDA": ("CUDA", "CUDA_V2"), "Tensorrt": ("TensorRT", "TensorRT_V2"), "Dnnl": ("Dnnl", "Dnnl")}
_SHORT_NAMES = {"Xnnpack": "XNNPACK", "WebGpu": "WebGPU"}


class Loaded:
    def __init__(self, api: Api, session: Handle) -> None:
        self._api, self._c, self._values, self._session = api, api.library, api.values, session
        self._outputs = self._names("Output")
        self._binding: Handle | None = None
        if tuple(map(int, re.findall(r"\d+", api.version)[:3])) >= _FIRST_THAT_FINDS_LOST_OUTPUTS:
            places = pointers([0] * len(self._outputs))
            self._c.call("SessionGetMemoryInfoForOutputs", session, places, len(places))

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        """An output that is an input lies in the caller's own buffer. That is no fault in C, so it is copied."""
        arrays = [value for value in inputs.values() if isinstance(value, np.ndarray)]
        return [
            output.copy()
            if isinstance(output, np.ndarray) and any(np.may_share_memory(output, x) for x in arrays)
            else output
            for output in map(self._values.from_runtime, self.run_to_values(inputs))
        ]

    def run_to_values(self, inputs: dict[str, Any]) -> list[int]:
        fed, outputs = self._fed(inputs), pointers([0] * len(self._outputs))
        given = texts(fed), pointers(fed.values()), len(fed)
        self._c.call("Run", self._session, None, *given, texts(self._outputs), len(outputs), outputs)
        self._last_fed = fed  # an output may lie in their memory
        return list(outputs)

    def run_bound(self, inputs: dict[str, Any]) -> list[Any]:
        c = self._c
        binding = self._binding = self._binding or c.own(
            "IoBinding", c.get("CreateIoBinding", self._session), self._session
        )
        c.raw("ClearBoundInputs", binding)
        c.raw("ClearBoundOutputs", binding)
        self._last_fed = self._fed(inputs)
        for name, value in self._last_fed.items():
            c.call("BindInput", binding, name, value)
        for name in self._outputs:
            c.call("BindOutputToDevice", binding, name, self._values.memory)
        c.call("RunWithBinding", self._session, None, binding)
        return list(map(self._values.from_runtime, c.listed("GetBoundOutputValues", binding, self._values.allocator)))

    def end_profiling(self) -> str:
        return self._taken(self._c.get("SessionEndProfiling", self._session, self._values.allocator))

    def _fed(self, inputs: dict[str, Any]) -> dict[str, Handle]:
        if any(isinstance(value, dict) and not value for value in inputs.values()):
            raise FaultError("no-kernel", "the C API is given no empty map, whose types a case does not keep")
        return {
            name: self._empty_sequence(name)
            if isinstance(value, list) and not value
            else self._values.to_runtime(value)
            for name, value in inputs.items()
            if value is not None
        }

    def _empty_sequence(self, name: str) -> Handle:
        """The API makes none, so a model of one node does."""
        c = self._c
        info = c.get("SessionGetInputTypeInfo", self._session, self._names("Input").index(name))
        if c.get("GetOnnxTypeFromTypeInfo", info) == OPTIONAL:
            info = c.get("GetOptionalContainedTypeInfo", c.get("CastTypeInfoToOptionalTypeInfo", info))
        info = c.get("GetSequenceElementType", c.get("CastTypeInfoToSequenceTypeInfo", info))
        element = list(carriers.ELEMENT_TYPES)[c.get("GetTensorElementType", c.get("CastTypeInfoToTensorInfo", info))]
        carrier = self._api.load_plainly(carriers.giving_a_sequence(f"seq(tensor({element}))", {}))
        return c.own("Value", carrier.run_to_values({})[0], carrier)

    def _names(self, role: str) -> list[str]:
        c, count = self._c, self._c.get(f"SessionGet{role}Count", self._session)
        return [
            self._taken(c.get(f"SessionGet{role}Name", self._session, at, self._values.allocator))
            for at in range(count)
        ]

    def _taken(self, address: int) -> str:
        text = ctypes.string_at(address).decode()
        self._c.call("AllocatorFree", self._values.allocator, address)
        return text


class Api:
    def __init__(self, lane: dict[str, Any]) -> None:
        self._lane, self.library = lane, Library(lane["location"])
        self.version, self.folder = self.library.version, str(Path(lane["location"]).parent)
        self._environment = self.library.get("CreateEnv", LOG_ERRORS, "epgate")
        self.library.call("DisableTelemetryEvents", self._environment)
        self.values = Values(self.library)
        self._devices: list[int] = []

    def providers(self) -> list[str]:
        return [ctypes.string_at(name).decode() for name in self.library.listed("GetAvailableProviders")]

    def describe(self) -> dict[str, Any]:
        return {
            "libraries": [self._lane["location"], *sorted(map(str, Path(self.folder).glob("*onnxruntime_providers_*")))]
        }

    def kernels(self) -> list[str]:
        return []

    def register(self, library: str) -> bool:
        c, provider = self.library, self._lane["provider"]
        c.call("RegisterExecutionProviderLibrary", self._environment, provider, path_of(library))
        devices = c.listed("GetEpDevices", self._environment)
        self._devices = [
            each for each in devices if ctypes.string_at(c.raw("EpDevice_EpName", each)).decode() == provider
        ][:1]
        return bool(self._devices)

    def load(self, model: Model, options: Options) -> Loaded:
        c, own = self.library, self._own(model, options)
        self._append(own, self._lane["provider"], options.provider_options)
        for provider in () if self._devices else self._lane["then"]:
            self._append(own, provider, {})
        if options.from_bytes:
            return self._from_bytes(Path(model.path).read_bytes(), own)
        return Loaded(self, c.own("Session", c.get("CreateSession", self._environment, path_of(model.path), own)))

    def load_plainly(self, content: bytes) -> Loaded:
        return self._from_bytes(content, self._own(Model(""), Options("none", 1, {}, {})))

    def _from_bytes(self, content: bytes, own: Handle) -> Loaded:
        c = self.library
        return Loaded(
            self,
            c.own("Session", c.get("CreateSessionFromArray", self._environment, content, len(content), own), content),
        )

    def _own(self, model: Model, options: Options) -> Handle:
        c = self.library
        if options.disabled and c.api_version < _API_THAT_DISABLES_OPTIMIZERS:
            raise FaultError("no-kernel", f"the C API of {self.version} cannot switch an optimizer off")
        own = c.own("SessionOptions", c.get("CreateSessionOptions"))
        stated = {
            "SetSessionGraphOptimizationLevel": options.level and _LEVELS[options.level],
            "SetIntraOpNumThreads": options.threads,
            "SetSessionLogSeverityLevel": LOG_INFO if options.log else None,
            "EnableProfiling": path_of(options.profile_prefix) if options.profile_prefix else None,
            "SetOptimizedModelFilePath": path_of(options.saved_to) if options.saved_to else None,
        }
        for function, value in stated.items():
            if value is not None:
                c.call(function, own, value)
        if options.has_arena is False:
            c.call("DisableCpuMemArena", own)
        for name, size in model.dimensions.items():
            c.call("AddFreeDimensionOverrideByName", own, name, size)
        for key, text in options.with_disabled_as_an_entry().items():
            c.call("AddSessionConfigEntry", own, key, text)
        return own

    def _append(self, own: Handle, provider: str, options: Mapping[str, str]) -> None:
        c, name = self.library, provider.replace("ExecutionProvider", "")
        pairs = texts(options), texts(options.values()), len(options)
        if self._devices:
            c.call(
                "SessionOptionsAppendExecutionProvider_V2", own, self._environment, pointers(self._devices), 1, *pairs
            )
        elif name in _WITH_A_STRUCTURE:
            kind, ending = f"{_WITH_A_STRUCTURE[name][0]}ProviderOptions", _WITH_A_STRUCTURE[name][1]
            structure = c.own(kind, c.get(f"Create{kind}"))
            c.call(f"Update{kind}", structure, *pairs)
            c.call(f"SessionOptionsAppendExecutionProvider_{ending}", own, structure)
        elif name == "OpenVINO":
            c.call("SessionOptionsAppendExecutionProvider_OpenVINO_V2", own, *pairs)
        elif provider != CPU_PROVIDER:
            c.call("SessionOptionsAppendExecutionProvider", own, _SHORT_NAMES.get(name, name), *pairs)
