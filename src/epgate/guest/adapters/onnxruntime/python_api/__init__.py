"""ONNX Runtime's Python package."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import onnxruntime as ort

from ....protocol import Model
from ..api import LOG_ERRORS, LOG_INFO, Options
from . import interface, ort_values, registry

_LEVELS = {
    "none": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
    "basic": ort.GraphOptimizationLevel.ORT_ENABLE_BASIC,
    "extended": ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
}


class Loaded:
    def __init__(self, session: Any) -> None:
        self._session = session
        self._binding: Any = None
        values = (*session.get_inputs(), *session.get_overridable_initializers(), *session.get_outputs())
        types = " ".join([value.type or "" for value in values])
        self._has_maps = "map(" in types
        # In 1.15, `run` takes no list for an optional sequence.
        has_optional_sequence = any((value.type or "").startswith("optional(seq(t") for value in session.get_inputs())
        self._needs_ort_values = bool(ort_values.BEYOND_NUMPY.search(types)) or (
            has_optional_sequence and not self._has_maps
        )

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        if self._needs_ort_values:
            return ort_values.run(self._session, inputs)
        outputs = self._session.run(None, {n: _plain(v) for n, v in inputs.items()} if self._has_maps else inputs)
        return [ort_values.made_dense(output) if hasattr(output, "dense_shape") else output for output in outputs]

    def run_bound(self, inputs: dict[str, Any]) -> list[Any]:
        binding = self._binding = self._binding or self._session.io_binding()
        binding.clear_binding_inputs()
        binding.clear_binding_outputs()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        for output in self._session.get_outputs():
            binding.bind_output(output.name)
        self._session.run_with_iobinding(binding)
        return list(binding.copy_outputs_to_cpu())

    def end_profiling(self) -> str:
        return str(self._session.end_profiling())


def _plain(value: Any) -> Any:
    """The runtime takes the values of a map as Python's numbers and strings."""
    if isinstance(value, dict):
        return {key: element.item() if getattr(element, "size", 0) == 1 else element for key, element in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


class Api:
    def __init__(self, lane: dict[str, Any]) -> None:
        self.version, self.folder = str(ort.__version__), str(Path(ort.__file__).with_name("capi"))
        self._provider, self._then = lane["provider"], lane["then"]
        self._devices: list[Any] = []
        ort.set_default_logger_severity(LOG_ERRORS)

    def providers(self) -> list[str]:
        return list(ort.get_available_providers())

    def describe(self) -> dict[str, Any]:
        native, schemas = Path(self.folder).glob("*onnxruntime*"), registry.schemas()
        return {
            "ops": sorted({schema.name for schema in schemas}),
            "folder": str(Path(ort.__file__).parent),
            "interface": {**interface.of_schemas(schemas), **interface.of_names(ort)},
            "libraries": sorted(str(path) for path in native if re.search(r"\.(so|pyd|dll|dylib)\b", path.name)),
        }

    def kernels(self) -> list[str]:
        return registry.kernel_lines(self._provider)

    def register(self, library: str) -> bool:
        ort.register_execution_provider_library(self._provider, library)
        self._devices = [device for device in ort.get_ep_devices() if device.ep_name == self._provider][:1]
        return bool(self._devices)

    def load(self, model: Model, options: Options) -> Loaded:
        source, own = Path(model.path).read_bytes() if options.from_bytes else model.path, _own(model, options)
        more = {"enable_fallback": 0, "disabled_optimizers": set(options.disabled)}
        if self._devices:
            own.add_provider_for_devices(self._devices, dict(options.provider_options))
            session = ort.InferenceSession(source, own, **more)
        else:
            providers = [(self._provider, dict(options.provider_options)), *self._then]
            session = ort.InferenceSession(source, own, providers=providers, **more)
        # Up to 1.22 a provider that raises is dropped whatever we ask, and CUDA without its libraries always is.
        if self._provider not in session.get_providers():
            raise RuntimeError(f"{self._provider} failed to start, and ONNX Runtime dropped it from the session")
        session.disable_fallback()
        return Loaded(session)


def _own(model: Model, options: Options) -> Any:
    own = ort.SessionOptions()
    stated = {
        "graph_optimization_level": options.level and _LEVELS[options.level],
        "intra_op_num_threads": options.threads,
        "log_severity_level": LOG_INFO if options.log else None,
        "enable_cpu_mem_arena": options.has_arena,
        "enable_profiling": bool(options.profile_prefix) or None,
        "profile_file_prefix": options.profile_prefix or None,
        "optimized_model_filepath": options.saved_to or None,
    }
    for name, value in stated.items():
        if value is not None:
            setattr(own, name, value)
    for name, size in model.dimensions.items():
        own.add_free_dimension_override_by_name(name, size)
    for key, text in options.entries.items():
        own.add_session_config_entry(key, text)
    return own
