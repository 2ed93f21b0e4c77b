"""Drives ONNX Runtime, through whichever of its APIs the build has."""

from __future__ import annotations

import importlib
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ... import staging
from ...protocol import Answer, Model, Settings
from .. import FaultError
from . import CPU_PROVIDER, nvidia
from .api import DISABLED_OPTIMIZERS, Api, Loaded, Options

_APIS = {"python": "python_api", "c": "c_api", "minimal-c": "minimal", "node": "javascript", "web": "javascript"}
_TOO_NEW = re.compile(
    r"Unsupported model IR version|only \*guarantees\* support for models stamped"
    r"|ORT format model version \[\w+\] is not supported"
)
_NO_KERNEL = re.compile(
    r"Could not find an implementation for|Failed to find kernel for|Kernel not found"
    r"|is not a registered function/op|No Op registered for"
)
_NODE_EVENT = re.compile(r'"cat" ?: ?"Node".*_kernel_time"')
_SAVED_AS = {"reload": "saved.onnx", "ort-format": "saved.ort"}
_OLDEST = (1, 15)


class Session:
    def __init__(self, loaded: Loaded, *, is_profiled: bool, is_bound: bool) -> None:
        self._loaded, self._is_profiled, self._is_bound = loaded, is_profiled, is_bound
        self.optimized: bytes | None = None

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        return self._loaded.run_bound(inputs) if self._is_bound else self._loaded.run(inputs)

    def placement(self) -> dict[str, list[str]] | None:
        """From the profiler, the one source that tells what ran, and that every provider and release has."""
        if not self._is_profiled:
            return None
        # A node's name goes into the file unescaped, so each event is picked from its line. In a build that profiles
        # CUDA, the events of its kernels name their node too, but no provider.
        lines = _taken(Path(self._loaded.end_profiling())).decode(errors="replace").splitlines()
        ran: dict[str, set[str]] = {}
        for event in filter(_NODE_EVENT.search, lines):
            provider, op = (re.findall(rf'"{key}" ?: ?"([^"]*)"', event)[-1] for key in ("provider", "op_name"))
            ran.setdefault(provider, set()).add(op)
        return {provider: sorted(ops) for provider, ops in ran.items()}


def _taken(file: Path) -> bytes:
    content = file.read_bytes()
    file.unlink()
    return content


def _scratch(*names: str) -> str:
    return str(Path(tempfile.gettempdir(), *names))


class Adapter:
    def __init__(self, lane: dict[str, Any]) -> None:
        self._lane, self._provider = lane, lane["provider"]
        self._api: Api = importlib.import_module(f".{_APIS[lane['api']]}", __package__).Api(lane)
        if tuple(map(int, re.findall(r"\d+", self._api.version)[:2])) < _OLDEST:
            raise RuntimeError(f"it is ONNX Runtime {self._api.version}, and epgate drives 1.15 and later")
        if "nvidia" in lane["needs"]:
            nvidia.load_libraries(Path(self._api.folder))
        self._idle_session: Loaded | None = None
        if lane["plugin"]:
            self._register_plugin()
            return
        available = self._api.providers()
        for key, provider in (("provider", self._provider), *(("then", other) for other in lane["then"])):
            if provider not in available:
                stated = f"{lane['file']}: [lanes.{lane['name']}] `{key}`"
                raise RuntimeError(f"it has no {provider} ({stated}), only {', '.join(available)}")

    def describe(self) -> dict[str, Any]:
        providers = list(dict.fromkeys([self._provider, *self._api.providers()]))
        return {**self._api.describe(), "version": self._api.version, "providers": providers}

    def kernels(self) -> list[str]:
        return self._api.kernels()

    def load(self, model: Model, settings: Settings, *, is_timed: bool) -> Session:
        is_profiled = settings.is_profiled or (self._provider != CPU_PROVIDER and not is_timed)
        options = self._options(model, settings)._replace(
            has_arena=not model.is_large if settings.threads else None,  # it doubles, and MALLOC_PERTURB_ touches all
            profile_prefix=_scratch("profile") if is_profiled else "",
            saved_to=_scratch("optimized.onnx") if settings.keeps_graph else "",
        )
        if self._provider != CPU_PROVIDER:
            self._keep_the_device_open()
        loaded = (
            self._reloaded(model, settings, options) if settings.loading in _SAVED_AS else self._loaded(model, options)
        )
        session = Session(loaded, is_profiled=is_profiled, is_bound=settings.calling == "binding")
        session.optimized = _taken(Path(options.saved_to)) if options.saved_to else None
        return session

    def optimize(self, model: Model, settings: Settings) -> Answer:
        options = self._options(model, settings)._replace(saved_to=_scratch("optimized.onnx"))
        self._loaded(model, options)
        return Answer(model=_taken(Path(options.saved_to)))

    def _reloaded(self, model: Model, settings: Settings, options: Options) -> Loaded:
        """Saves the optimized model, an ONNX one with its weights in another file, and loads what was saved."""
        saved = Path(_scratch("saved", _SAVED_AS[settings.loading]))
        shutil.rmtree(saved.parent, ignore_errors=True)
        saved.parent.mkdir()
        saving = self._options(model, settings)
        outside = {
            "session.optimized_model_external_initializers_file_name": "saved.data",
            "session.optimized_model_external_initializers_min_size_in_bytes": "128",
        }
        entries = {**saving.entries, **(outside if settings.loading == "reload" else {})}
        self._loaded(model, saving._replace(entries=entries, saved_to=str(saved)))
        try:
            return self._api.load(model._replace(path=str(saved)), options)
        except Exception as error:
            raise FaultError("error", f"the saved model does not load: {error}", "optimize") from None

    def _keep_the_device_open(self) -> None:
        """A provider shuts its device down with its last session, and starting it costs 5 to 25 times a small case."""
        if self._idle_session is None:
            probe = Model(self._lane["probe"])
            self._idle_session = self._loaded(probe, self._options(probe, Settings())._replace(level="none"))

    def _register_plugin(self) -> None:
        """A plugin is a library, or a Python package that knows where its library is."""
        plugin = self._lane["plugin"]
        stated = f"{self._lane['file']}: [lanes.{self._lane['name']}] `plugin`"
        try:
            is_package = re.fullmatch(r"[\w.]+", plugin)
            has_device = self._api.register(
                importlib.import_module(plugin).get_library_path() if is_package else plugin
            )
        except Exception as error:
            raise RuntimeError(f"it cannot load {plugin} ({stated}): {error}") from None
        if not has_device:
            raise RuntimeError(f"{plugin} finds no device for {self._provider} ({stated})")

    def _options(self, model: Model, settings: Settings) -> Options:
        entries = {**self._lane["session"], **model.session}
        if settings.threads > 1:  # a pool that spins while it waits takes the cores of the cases beside it
            entries.setdefault("session.intra_op.allow_spinning", False)
        # A list of optimizers that is given beside the session's entry replaces it.
        listed = str(entries.get(DISABLED_OPTIMIZERS, "")).split(";") if settings.disabled else []
        is_stated = settings.threads or settings.level not in (None, "all")
        return Options(
            level=(settings.level or "all") if is_stated else None,
            threads=settings.threads if is_stated else None,
            entries={key: str(int(value) if isinstance(value, bool) else value) for key, value in entries.items()},
            provider_options={k: str(v) for k, v in {**self._lane["options"], **settings.provider_options}.items()},
            disabled={*settings.disabled, *filter(None, listed)},
            log=settings.log,
            from_bytes=settings.loading == "bytes",
        )

    def _loaded(self, model: Model, options: Options) -> Loaded:
        try:
            return self._api.load(model, options)
        except FaultError:
            raise
        except Exception as error:
            if model.data_files and self._lane["api"] != "web":  # newer releases follow no link out of the folder
                return self._loaded(staging.with_plain_files(model), options)
            raise self._classified(model, options, str(error)) from None

    def _classified(self, model: Model, options: Options, message: str) -> FaultError:
        """A model that loads as written was broken by the optimizer, even if what is missing then is a kernel."""
        if _TOO_NEW.search(message):
            return FaultError("too-new", message, release=self._api.version)
        if options.level != "none":
            entries = {key: value for key, value in options.entries.items() if "optimized_model" not in key}
            try:
                self._api.load(
                    model, options._replace(level="none", log=False, entries=entries, profile_prefix="", saved_to="")
                )
            except Exception as error:
                if _NO_KERNEL.search(str(error)) and not _NO_KERNEL.search(message):
                    return FaultError("error", message, "optimize")
            else:
                return FaultError("error", message, "optimize")
        return FaultError("no-kernel" if _NO_KERNEL.search(message) else "error", message)
