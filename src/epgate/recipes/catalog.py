"""Gathers the recipes of each family."""

import importlib
import pkgutil
import re

from epgate.errors import EpgateError
from epgate.recipes import families
from epgate.recipes.recipe import Recipe

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def family_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(families.__path__) if module.ispkg)


def recipes_of(family: str) -> dict[str, Recipe]:
    """A family's recipes, by the name of the case: `resize/linear-half-pixel`."""
    package = importlib.import_module(f"{families.__name__}.{family}")
    found: dict[str, Recipe] = {}
    for entry in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        module = importlib.import_module(entry.name)
        for recipe in module.recipes() if hasattr(module, "recipes") else ():
            name = f"{family}/{recipe.name}"
            if not _NAME.fullmatch(recipe.name):
                raise EpgateError(f"{module.__file__}: {recipe.name!r} is not lower-case words joined by hyphens")
            if name in found:
                raise EpgateError(f"{module.__file__}: {name} is the name of two recipes")
            found[name] = recipe
    return dict(sorted(found.items()))
