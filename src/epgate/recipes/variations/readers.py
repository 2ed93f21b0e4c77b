"""Who else reads an intermediate."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import helper

from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations.edits import are, slug


def tapped(*names: str) -> Variation:
    """Intermediates become graph outputs too, so that a fusion must keep them."""

    def apply(recipe: Recipe) -> Recipe:
        for name in names:
            recipe.graph.output.add(name=name)
        return recipe

    return Variation(f"tapped-{slug(names)}", are(names, "a graph output too", "graph outputs too"), apply)


def second_reader(name: str, op: str = "Abs") -> Variation:
    """An intermediate gets another consumer, so that a fusion must keep it."""

    def apply(recipe: Recipe) -> Recipe:
        recipe.graph.node.append(helper.make_node(op, [name], [f"{name}_read"]))
        recipe.graph.output.add(name=f"{name}_read")
        return recipe

    return Variation(f"shared-{slug([name])}", f"`{name}` has a second reader", apply)


def read_in_branch(name: str) -> Variation:
    """An intermediate is read from inside an If, where a rewrite that looks at a node's edges alone does not see it."""

    def apply(recipe: Recipe) -> Recipe:
        branches = f"""then_branch = taken () => (kept) {{ kept = Identity({name}) }},
                       else_branch = other () => (doubled) {{ doubled = Add({name}, {name}) }}"""
        recipe.graph.node.append(onnx.parser.parse_node(f"{name}_chosen = If <{branches}> (choice)"))
        recipe.graph.input.add(name="choice")
        recipe.graph.output.add(name=f"{name}_chosen")
        feeds = [{**feed, "choice": np.array(number % 2 == 0)} for number, feed in enumerate(recipe.feeds)]
        return replace(recipe, feeds=tuple(feeds))

    return Variation(f"branch-reads-{slug([name])}", f"the branches of an If read `{name}`", apply)
