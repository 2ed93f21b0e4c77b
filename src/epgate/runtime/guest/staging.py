"""A copy of a model with its external data as plain files, for a runtime that cannot reach them where they are."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from .adapter import Setup

_copied: list[object] = []


def with_plain_files(setup: Setup) -> str:
    """The path of the copy. The last one is kept, since each level asks for it."""
    model, folder = Path(setup.model), Path(tempfile.gettempdir(), "staged")
    files = {model.name: model, **{location: Path(file) for location, file in setup.data_files}}
    wanted: list[object] = [(name, file, file.stat().st_mtime_ns) for name, file in files.items()]
    if wanted != _copied:
        _copied.clear()
        shutil.rmtree(folder, ignore_errors=True)
        for name, file in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
        _copied.extend(wanted)
    return str(folder / model.name)
