"""A minimal build of the shared library, which reads only ORT format. The Python package beside it converts."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from ...protocol import Model
from . import CPU_PROVIDER, c_api, python_api
from .api import Options


class Api(c_api.Api):
    def __init__(self, lane: dict[str, Any]) -> None:
        super().__init__(lane)
        self._full = python_api.Api({"provider": CPU_PROVIDER, "then": []})

    def load(self, model: Model, options: Options) -> c_api.Loaded:
        if not model.path.lower().endswith(".ort"):
            converted = str(Path(tempfile.gettempdir(), "converted.ort"))
            self._full.load(model, options._replace(provider_options={}, profile_prefix="", saved_to=converted))
            model = model._replace(path=converted, dimensions={})
        return super().load(model, options._replace(disabled=()))
