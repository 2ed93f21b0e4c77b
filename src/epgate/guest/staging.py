"""A copy of a model with its external data as plain files, for a runtime that cannot reach them where they are."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from .protocol import Model

_copied: dict[str, object] = {}


def with_plain_files(model: Model) -> Model:
    """Copies the model, if it needs that. The last copy is kept, since each level and each edit asks for it."""
    if not model.data_files:
        return model
    source, folder = Path(model.path), Path(tempfile.gettempdir(), "staged")
    files = {location: Path(file) for location, file in model.data_files}
    wanted: dict[str, object] = {name: (file, file.stat().st_mtime_ns) for name, file in files.items()}
    if not wanted.items() <= _copied.items():
        _copied.clear()
        shutil.rmtree(folder, ignore_errors=True)
        for name, file in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
        _copied.update(wanted)
    shutil.copyfile(source, folder / source.name)
    return model._replace(path=str(folder / source.name), data_files=())
