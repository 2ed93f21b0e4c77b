"""Valid models at the edge of a check or a memory fix that a patch release added."""

from collections.abc import Iterator

from epgate.recipes.data import floats, integers
from epgate.recipes.recipe import Recipe, recipe

_PULLS = "https://github.com/microsoft/onnxruntime/pull"


def _gather_nd(name: str, purpose: str, batches: tuple[int, ...], lookups: int) -> Recipe:
    return recipe(
        f"gather-nd-{name}",
        f"GatherND's check of its batch axes {purpose}.",
        "(x, places) => (y) { y = GatherND <batch_dims = 1> (x, places) }",
        *({"x": floats(size, 3, 2), "places": integers(size, lookups, 1, low=-3, high=2)} for size in batches),
        about=["GatherND"],
        upstream=[f"{_PULLS}/27090"],
    )


def recipes() -> Iterator[Recipe]:
    yield _gather_nd("batches", "allows more lookups than rows, and negative ones", (2, 1), 5)
    yield _gather_nd("empty-batch", "allows a batch of size 0", (2, 0), 2)
    yield _gather_nd("no-lookups", "allows a batch in which nothing is looked up", (2, 1), 0)
    unused = {f"unused{number}": [float(number)] for number in range(17)}
    yield recipe(
        "many-unused-inputs",
        "Inputs that no node reads may outnumber the slots of the table in which a session lists them.",
        f"(x, {', '.join(unused)}) => (y) {{ y = Neg(x) }}",
        {"x": floats(3), **unused},
        about=["Neg"],
        upstream=[f"{_PULLS}/18456"],
    )
