"""Gathers the recipes of each family."""

import importlib
import pkgutil
import re
from pathlib import Path
from types import ModuleType

from epgate.common.errors import EpgateError
from epgate.recipes import families
from epgate.recipes.recipe import Recipe

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def family_names() -> list[str]:
    """Lists the folders of recipes, with or without an `__init__.py`."""
    return sorted({module.parent.name for module in Path(families.__path__[0]).glob("*/*.py")})


def recipes_of(family: str) -> dict[str, Recipe]:
    """A family's recipes, by the name of the case: `resize/linear-half-pixel`."""
    package = importlib.import_module(f"{families.__name__}.{family}")
    found: dict[str, Recipe] = {}
    for entry in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        module = importlib.import_module(entry.name)
        for recipe in _recipes_in(module):
            name = f"{family}/{recipe.name}"
            if not _NAME.fullmatch(recipe.name):
                raise EpgateError(f"{module.__file__}: {recipe.name!r} is not lower-case words joined by hyphens")
            if name in found:
                raise EpgateError(f"{module.__file__}: {name} is the name of two recipes")
            found[name] = recipe
    if not found:
        raise EpgateError(f"{package.__path__[0]}: no module has a function `recipes()` that gives a recipe")
    return dict(sorted(found.items()))


def _recipes_in(module: ModuleType) -> list[Recipe]:
    try:
        return list(module.recipes()) if hasattr(module, "recipes") else []
    except ValueError as error:  # a graph that does not parse, or a variation that does not suit it
        raise EpgateError(f"{module.__file__}: {error}") from error
