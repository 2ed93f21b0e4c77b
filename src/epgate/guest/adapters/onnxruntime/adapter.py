"""Drives ONNX Runtime through its Python package."""

from __future__ import annotations

import importlib
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import onnxruntime as ort

from ... import staging
from ...protocol import Answer, Model, Settings
from .. import FaultError
from . import CPU_PROVIDER, interface, ort_values, registry

_LEVELS = {
    "none": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
    "basic": ort.GraphOptimizationLevel.ORT_ENABLE_BASIC,
    "extended": ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
}
_TOO_NEW = re.compile(
    r"Unsupported model IR version|only \*guarantees\* support for models stamped"
    r"|ORT format model version \[\w+\] is not supported"
)
_NO_KERNEL = re.compile(
    r"Could not find an implementation for|Failed to find kernel for|Kernel not found"
    r"|is not a registered function/op|No Op registered for"
)
_SAVED_AS = {"reload": "saved.onnx", "ort-format": "saved.ort"}
_DISABLED = "optimization.disable_specified_optimizers"
_INFO, _ONLY_ERRORS = 1, 3
_OLDEST = (1, 15)


class Session:
    def __init__(self, session: Any, *, is_profiled: bool, is_bound: bool) -> None:
        self._session = session
        self.optimized: bytes | None = None
        self._binding = session.io_binding() if is_bound else None
        self._is_profiled = is_profiled
        values = (*session.get_inputs(), *session.get_overridable_initializers(), *session.get_outputs())
        types = " ".join([value.type or "" for value in values])
        self._has_maps = "map(" in types
        # In 1.15, `run` takes no list for an optional sequence.
        has_optional_sequence = any((value.type or "").startswith("optional(seq(t") for value in session.get_inputs())
        self._needs_ort_values = bool(ort_values.BEYOND_NUMPY.search(types)) or (
            has_optional_sequence and not self._has_maps
        )

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        if self._binding:
            return self._run_bound(self._binding, inputs)
        if self._needs_ort_values:
            return ort_values.run(self._session, inputs)
        outputs = self._session.run(None, _with_plain_maps(inputs) if self._has_maps else inputs)
        return [ort_values.made_dense(output) if hasattr(output, "dense_shape") else output for output in outputs]

    def _run_bound(self, binding: Any, inputs: dict[str, Any]) -> list[Any]:
        """One binding serves every run. Its outputs are bound anew, since a bound output keeps its shape."""
        binding.clear_binding_inputs()
        binding.clear_binding_outputs()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        for output in self._session.get_outputs():
            binding.bind_output(output.name)
        self._session.run_with_iobinding(binding)
        return list(binding.copy_outputs_to_cpu())

    def placement(self) -> dict[str, list[str]] | None:
        """From the profiler, the one source that tells what ran, and that every provider and release has."""
        if not self._is_profiled:
            return None
        file = Path(self._session.end_profiling())
        # A node's name goes into the file unescaped, so each event is picked from its line.
        events = [line for line in file.read_text(errors="replace").splitlines() if '_kernel_time"' in line]
        file.unlink()
        ran: dict[str, set[str]] = {}
        for event in events:
            provider, op = (re.findall(rf'"{key}" ?: ?"([^"]*)"', event)[-1] for key in ("provider", "op_name"))
            ran.setdefault(provider, set()).add(op)
        return {provider: sorted(ops) for provider, ops in ran.items()}


def _taken(file: Path) -> bytes:
    content = file.read_bytes()
    file.unlink()
    return content


def _with_plain_maps(inputs: dict[str, Any]) -> dict[str, Any]:
    """The runtime takes the values of a map as Python's numbers and strings."""

    def plain(inner: Any) -> Any:
        if isinstance(inner, dict):
            return {
                key: element.item() if getattr(element, "size", 0) == 1 else element for key, element in inner.items()
            }
        return list(map(plain, inner)) if isinstance(inner, list) else inner

    return {name: plain(each) for name, each in inputs.items()}


class Adapter:
    def __init__(self, lane: dict[str, Any]) -> None:
        if tuple(map(int, re.findall(r"\d+", ort.__version__)[:2])) < _OLDEST:
            raise RuntimeError(f"it is ONNX Runtime {ort.__version__}, and epgate drives 1.15 and later")
        ort.set_default_logger_severity(_ONLY_ERRORS)
        self._lane, self._provider = lane, lane["provider"]
        self._idle_session = None
        self._devices = self._plugin_devices() if lane["plugin"] else []
        available = ort.get_available_providers()
        for key, provider in (("provider", self._provider), *(("then", other) for other in lane["then"])):
            if provider not in available and not self._devices:
                stated = f"{lane['file']}: [lanes.{lane['name']}] `{key}`"
                raise RuntimeError(f"it has no {provider} ({stated}), only {', '.join(available)}")

    def describe(self) -> dict[str, Any]:
        native = Path(ort.__file__).with_name("capi").glob("*onnxruntime*")
        schemas = registry.schemas()
        return {
            "ops": sorted({schema.name for schema in schemas}),
            "folder": str(Path(ort.__file__).parent),
            "interface": {**interface.of_schemas(schemas), **interface.of_names(ort)},
            "version": ort.__version__,
            "providers": list(dict.fromkeys([self._provider, *ort.get_available_providers()])),
            "libraries": sorted(str(path) for path in native if re.search(r"\.(so|pyd|dll|dylib)\b", path.name)),
        }

    def kernels(self) -> list[str]:
        return registry.kernel_lines(self._provider)

    def load(self, model: Model, settings: Settings, *, is_timed: bool) -> Session:
        is_profiled = settings.is_profiled or (self._provider != CPU_PROVIDER and not is_timed)
        options = self._options(model, settings)
        if settings.threads:
            options.enable_cpu_mem_arena = not model.is_large  # it doubles, and MALLOC_PERTURB_ touches all of it
        if self._provider != CPU_PROVIDER:
            self._keep_the_device_open()
        if is_profiled:
            options.enable_profiling = True
            options.profile_file_prefix = str(Path(tempfile.gettempdir(), "profile"))
        if settings.keeps_graph:
            options.optimized_model_filepath = str(Path(tempfile.gettempdir(), "optimized.onnx"))
        load = self._reloaded if settings.loading in _SAVED_AS else self._loaded
        session = Session(
            load(model, settings, options), is_profiled=is_profiled, is_bound=settings.calling == "binding"
        )
        session.optimized = _taken(Path(options.optimized_model_filepath)) if settings.keeps_graph else None
        return session

    def optimize(self, model: Model, settings: Settings) -> Answer:
        options, optimized = self._options(model, settings), Path(tempfile.gettempdir(), "optimized.onnx")
        options.optimized_model_filepath = str(optimized)
        self._loaded(model, settings, options)
        return Answer(model=_taken(optimized))

    def _reloaded(self, model: Model, settings: Settings, options: Any) -> Any:
        """Saves the optimized model, an ONNX one with its weights in another file, and loads what was saved."""
        saved = Path(tempfile.gettempdir(), "saved", _SAVED_AS[settings.loading])
        shutil.rmtree(saved.parent, ignore_errors=True)
        saved.parent.mkdir()
        saving = self._options(model, settings)
        saving.optimized_model_filepath = str(saved)
        if settings.loading == "reload":
            saving.add_session_config_entry("session.optimized_model_external_initializers_file_name", "saved.data")
            saving.add_session_config_entry("session.optimized_model_external_initializers_min_size_in_bytes", "128")
        self._loaded(model, settings, saving)
        try:
            return self._session(model._replace(path=str(saved)), settings, options)
        except Exception as error:
            raise FaultError("error", f"the saved model does not load: {error}", "optimize") from None

    def _keep_the_device_open(self) -> None:
        """A provider shuts its device down with its last session, and starting it costs 5 to 25 times a small case."""
        if self._idle_session is None:
            probe = Model(self._lane["probe"])
            self._idle_session = self._loaded(probe, Settings(), self._unoptimized(probe, Settings()))

    def _plugin_devices(self) -> list[Any]:
        """A plugin is a library, or a Python package that knows where its library is."""
        plugin = self._lane["plugin"]
        stated = f"{self._lane['file']}: [lanes.{self._lane['name']}] `plugin`"
        try:
            is_package = re.fullmatch(r"[\w.]+", plugin)
            library = importlib.import_module(plugin).get_library_path() if is_package else plugin
            ort.register_execution_provider_library(self._provider, library)
        except Exception as error:
            raise RuntimeError(f"it cannot load {plugin} ({stated}): {error}") from None
        devices = [device for device in ort.get_ep_devices() if device.ep_name == self._provider]
        if not devices:
            raise RuntimeError(f"{plugin} finds no device for {self._provider} ({stated})")
        return devices[:1]

    def _options(self, model: Model, settings: Settings) -> Any:
        options, entries = ort.SessionOptions(), {**self._lane["session"], **model.session}
        if settings.threads or settings.level not in (None, "all"):
            options.graph_optimization_level = _LEVELS[settings.level or "all"]
            options.intra_op_num_threads = settings.threads
        if settings.threads > 1:  # a pool that spins while it waits takes the cores of the cases beside it
            entries.setdefault("session.intra_op.allow_spinning", False)
        if settings.log:
            options.log_severity_level = _INFO
        for name, size in model.dimensions.items():
            options.add_free_dimension_override_by_name(name, size)
        for key, value in entries.items():
            options.add_session_config_entry(key, str(int(value) if isinstance(value, bool) else value))
        return options

    def _unoptimized(self, model: Model, settings: Settings) -> Any:
        options = self._options(model, settings._replace(log=False))
        options.graph_optimization_level = _LEVELS["none"]
        return options

    def _loaded(self, model: Model, settings: Settings, options: Any) -> Any:
        try:
            return self._session(model, settings, options)
        except Exception as error:
            if model.data_files:  # newer releases follow no link out of the model's folder
                return self._loaded(staging.with_plain_files(model), settings, options)
            raise self._classified(model, settings, str(error)) from None

    def _session(self, model: Model, settings: Settings, options: Any) -> Any:
        source = Path(model.path).read_bytes() if settings.loading == "bytes" else model.path
        stated = {key: str(value) for key, value in {**self._lane["options"], **settings.provider_options}.items()}
        # A list of optimizers that is given here replaces that of the session's entry.
        listed = (
            str({**self._lane["session"], **model.session}.get(_DISABLED, "")).split(";") if settings.disabled else []
        )
        more = {"enable_fallback": 0, "disabled_optimizers": {*settings.disabled, *filter(None, listed)}}
        if self._devices:
            if not options.has_providers():  # as it has at a second try
                options.add_provider_for_devices(self._devices, stated)
            session = ort.InferenceSession(source, options, **more)
        else:
            providers = [(self._provider, stated), *self._lane["then"]]
            session = ort.InferenceSession(source, options, providers=providers, **more)
        # Up to 1.22 a provider that raises is dropped whatever we ask, and CUDA without its libraries always is.
        if self._provider not in session.get_providers():
            raise RuntimeError(f"{self._provider} failed to start, and ONNX Runtime dropped it from the session")
        session.disable_fallback()
        return session

    def _classified(self, model: Model, settings: Settings, message: str) -> FaultError:
        """A model that loads as written was broken by the optimizer, even if what is missing then is a kernel."""
        if _TOO_NEW.search(message):
            return FaultError("too-new", message, release=ort.__version__)
        if settings.level != "none":
            try:
                self._session(model, settings, self._unoptimized(model, settings))
            except Exception as error:
                if _NO_KERNEL.search(str(error)) and not _NO_KERNEL.search(message):
                    return FaultError("error", message, "optimize")
            else:
                return FaultError("error", message, "optimize")
        return FaultError("no-kernel" if _NO_KERNEL.search(message) else "error", message)
