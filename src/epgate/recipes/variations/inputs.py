"""Where a value comes from: a constant, a feed, or either."""

from dataclasses import replace

from onnx import numpy_helper

from epgate.model.edits import rename_reads
from epgate.recipes.data import Data, as_array
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations.edits import are, named, slug
from epgate.tensors.values import Array


def constant(*names: str) -> Variation:
    """Inputs become initializers, with the values of the first data set. Most rewrites need that to fire."""

    def apply(recipe: Recipe) -> Recipe:
        for name in names:
            recipe.graph.input.remove(named(recipe.graph.input, name))
            recipe.graph.initializer.append(numpy_helper.from_array(recipe.feeds[0][name], name))
        feeds = [{key: value for key, value in feed.items() if key not in names} for feed in recipe.feeds]
        return replace(recipe, feeds=tuple(feeds))

    return Variation(f"constant-{slug(names)}", are(names, "an initializer", "initializers"), apply)


def fed(*names: str) -> Variation:
    """Initializers become inputs, so that no rewrite may rely on their values."""

    def apply(recipe: Recipe) -> Recipe:
        values: dict[str, Array] = {}
        for name in names:
            tensor = named(recipe.graph.initializer, name)
            values[name] = numpy_helper.to_array(tensor)
            recipe.graph.initializer.remove(tensor)
            recipe.graph.input.add(name=name)
        return replace(recipe, feeds=tuple({**feed, **values} for feed in recipe.feeds))

    return Variation(f"fed-{slug(names)}", are(names, "fed at run time", "fed at run time"), apply)


def overridable(name: str, other: Data | None = None) -> Variation:
    """A value is both an initializer and an input, so no rewrite may take it for a constant.

    The first data set leaves it at its default, and the others feed it: an input with its own values, and an
    initializer with `other`.
    """

    def apply(recipe: Recipe) -> Recipe:
        first, *rest = recipe.feeds if len(recipe.feeds) > 1 else recipe.feeds * 2
        if name in first:
            recipe.graph.initializer.append(numpy_helper.from_array(first[name], name))
        elif other is None:
            raise ValueError(f"{name!r} is not fed, so the variation needs the value that overrides it")
        else:
            default = numpy_helper.to_array(named(recipe.graph.initializer, name))
            recipe.graph.input.add(name=name)
            rest = [{**feed, name: as_array(other, f"{recipe.name} {name}").astype(default.dtype)} for feed in rest]
        return replace(recipe, feeds=({key: value for key, value in first.items() if key != name}, *rest))

    return Variation(f"overridable-{slug([name])}", f"a run may override the initializer `{name}`", apply)


def same_value(kept: str, dropped: str) -> Variation:
    """One value serves for two, which a rewrite that counts readers or edits a constant in place gets wrong."""

    def apply(recipe: Recipe) -> Recipe:
        if dropped in recipe.feeds[0]:
            recipe.graph.input.remove(named(recipe.graph.input, dropped))
        else:
            recipe.graph.initializer.remove(named(recipe.graph.initializer, dropped))
        rename_reads(recipe.graph, dropped, kept)
        return replace(recipe, feeds=tuple({k: v for k, v in feed.items() if k != dropped} for feed in recipe.feeds))

    return Variation(f"{slug([kept])}-as-{slug([dropped])}", f"`{kept}` serves as `{dropped}` too", apply)
