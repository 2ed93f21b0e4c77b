"""An If whose condition is constant, which constant folding replaces with the nodes of one branch."""

from collections.abc import Iterator

from epgate.recipes.families.shape.forms import fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import constant, in_loop, overridable, symbolic, tapped


def _on_rows(name: str, purpose: str, taken: str, after: str = "y = Neg(chosen)") -> Recipe:
    """An If asks whether the static `x` has two rows. It has, so the branch `taken` makes `chosen`."""
    text = f"""(x) => (y) {{
        dims = Shape(x)  rows = Gather(dims, 0)  has_two = Equal(rows, 2)
        chosen = If(has_two) <then_branch = taken {taken}, else_branch = other () => (kept) {{ kept = Abs(x) }}>
        {after}
    }}"""
    return graph(f"inline-{name}", purpose, text, "If", x=fixed(2, 3, times=2))


def _inlined() -> Iterator[Recipe]:
    plain = _on_rows(
        "static-condition",
        "A branch that a static dimension chooses takes the place of its If, and reads the outer shape.",
        "() => (tiled) { tiled = Tile(x, dims) }",
    )
    yield plain.rewritten({"If": 0, "Tile": 1})
    yield plain.vary(tapped("chosen"))
    yield plain.vary(in_loop())
    yield plain.vary(symbolic("x", axes=[0])).rewritten({"If": 1})
    yield _on_rows(
        "omitted-input",
        "An input that a node of the branch omits stays omitted, and is not given a name.",
        "() => (cut) { cut = Slice(x, [1, 0], dims, , [1, 2]) }",
    )
    yield _on_rows(
        "branch-returns-initializer",
        "A branch with no nodes, whose output is its own initializer, still defines the output of the If.",
        "() => (float[2, 3] table) <float[2, 3] table = {1, 2, 3, 4, 5, 6}> { }",
        "y = Add(x, chosen)",
    )
    yield _on_rows(
        "local-name-used-outside",
        "A value of the branch does not clash with one of the same name that the outer graph makes later.",
        "() => (turned) { part = Neg(x)  turned = Gather(part, [1, 0]) }",
        "part = Mul(chosen, 3.0)  y = Add(part, x)",
    )
    yield _on_rows(
        "nested-if-reads-branch-value",
        "An If that stays, inside the inlined branch, still finds the branch's values under their new names.",
        """() => (result) {
            doubled = Add(x, x)  corner = ReduceMax <keepdims = 0> (x)  is_high = Greater(corner, 1.5)
            result = If(is_high) <
                then_branch = high () => (tiled) { tiled = Tile(doubled, [1, 2]) },
                else_branch = low () => (cut) { cut = Slice(doubled, [1], [2]) }
            >
        }""",
    )
    yield _on_rows(
        "nested-constant-ifs",
        "Two Ifs with constant conditions, one inside the other, both go.",
        """() => (result) {
            has_not = Not(has_two)
            result = If(has_not) <
                then_branch = never () => (tiled) { tiled = Tile(x, dims) },
                else_branch = always () => (padded) { padded = Pad(x, [0, 1, 1, 0]) }
            >
        }""",
    ).rewritten({"If|Tile": 0, "Pad": 1})
    yield graph(
        "inline-one-value-as-two-outputs",
        "A branch that returns one value twice defines both outputs of the If.",
        """(x, flag) => (y) {
            a, b = If(flag) <
                then_branch = same () => (int64[2] dims, int64[2] dims) { dims = Shape(x) },
                else_branch = other () => (one, two) { one = Identity([1, 1])  two = Identity([2, 2]) }
            >
            y = Concat <axis = 0> (a, b)
        }""",
        "If",
        x=sized((2, 3), (4, 1)),
        flag=(True, True),
    ).vary(constant("flag"))
    yield (
        graph(
            "inline-condition",
            "A condition chooses between a Tile and a Slice.",
            """(x, flag) => (y) {
            y = If(flag) <
                then_branch = grow () => (tiled) { tiled = Tile(x, [2]) },
                else_branch = shrink () => (cut) { cut = Slice(x, [1], [3]) }
            >
        }""",
            "If",
            x=fixed(4),
            flag=(True, False, True),
        )
        .vary(overridable("flag"))
        .rewritten({"If": 1})
    )


def recipes() -> Iterator[Recipe]:
    yield from _inlined()
