import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import settings

from support import user_cases
from support.command import ROOT
from support.quick_tier import pytest_addoption, pytest_configure  # noqa: F401 - hooks of pytest

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """One cache of builds for the whole run, which is not the user's."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EPGATE_CACHE", str(shared / "cache"))
        (shared / "no-grids").mkdir(exist_ok=True)
        patch.setenv("EPGATE_GRIDS", str(shared / "no-grids"))
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.setenv("PYTHONPATH", str(ROOT / "src"))
        patch.setenv("PYTHONPYCACHEPREFIX", str(shared / "bytecode"))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.delenv("GITHUB_ACTIONS", raising=False)
        yield


@pytest.fixture
def real_grids(monkeypatch):
    """The bundled grids, in place of none."""
    monkeypatch.delenv("EPGATE_GRIDS")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def brought(tmp_path_factory):
    """Cases as users bring them, under `passes/`, `fails/` and `invalid/`. Tests only read it."""
    folder = tmp_path_factory.mktemp("brought")
    for write in (user_cases.passes, user_cases.fails, user_cases.invalid):
        write(folder / write.__name__)
    return folder


@pytest.fixture(scope="session")
def library():
    """The C library inside the installed wheel."""
    [folder] = importlib.util.find_spec("onnxruntime").submodule_search_locations
    return next(Path(folder).glob("capi/libonnxruntime.*.*"))
