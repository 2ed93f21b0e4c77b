"""Gathers the recipes of each module and family."""

import importlib
import importlib.util
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.recipes.recipe import Recipe

_FAMILIES = Path(__file__).with_name("families").resolve()
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def family_names() -> list[str]:
    """Lists the families of committed cases: the folders of recipes, with or without an `__init__.py`."""
    return sorted({module.parent.name for module in _FAMILIES.glob("*/*.py")})


def modules_of(family: str) -> list[Path]:
    """The files that hold the recipes of a family's committed cases."""
    files = sorted(file for file in (_FAMILIES / family).glob("[!.]*.py") if _gives_recipes(file))
    if not files:
        raise FileError(_FAMILIES / family, "no module has a function `recipes()` that gives a recipe")
    return files


def recipes_of(family: str) -> dict[str, Recipe]:
    """The recipes of a family's committed cases, by the name of the case: `resize/linear-half-pixel`."""
    found: dict[str, Recipe] = {}
    for file in modules_of(family):
        for name, recipe in recipes_in(file):
            if found.setdefault(name, recipe) is not recipe:
                raise FileError(file, f"{name} is the name of two recipes")
    return dict(sorted(found.items()))


def recipes_in(file: Path) -> Iterator[tuple[str, Recipe]]:
    """Imports a module of a family or a grid, and yields its recipes one by one, each with the name of its case."""
    module = _load(file)
    if not hasattr(module, "recipes"):
        raise FileError(file, "has no function `recipes()`; the name of a module of helpers begins with `_`")
    return _named(module, file)


def _named(module: ModuleType, file: Path) -> Iterator[tuple[str, Recipe]]:
    seen: set[str] = set()
    try:
        for recipe in module.recipes():
            if not _NAME.fullmatch(recipe.name):
                raise FileError(file, f"{recipe.name!r} is not lower-case words joined by hyphens")
            if (name := f"{file.parent.name}/{recipe.name}") in seen:
                raise FileError(file, f"{name} is the name of two recipes")
            seen.add(name)
            yield name, recipe
    except ValueError as error:  # a graph that does not parse, or a variation that does not suit it
        raise FileError(file, str(error)) from error
    if not seen:
        raise FileError(file, "its `recipes()` gives no recipe")


def _gives_recipes(file: Path) -> bool:
    return file.stem != "__init__" and hasattr(_load(file), "recipes")


def _load(file: Path) -> ModuleType:
    if file.is_relative_to(bundled.PACKAGE):
        return importlib.import_module(".".join(file.relative_to(bundled.PACKAGE.parent).with_suffix("").parts))
    spec = importlib.util.spec_from_file_location(f"epgate_grid_{file.parent.name}_{file.stem}", file)
    assert spec and spec.loader  # noqa: PT018
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
