"""Shape tensors that cross into and out of the bodies of If and Loop."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.shape.forms import fixed, runs, sized
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant


def _if() -> Iterator[Recipe]:
    outer = recipe(
        "if-reads-outer-shape",
        "A fed shape tensor that only the branches read is a shape in one and repeats in the other.",
        """(x, sizes, flag) => (y) {
            y = If(flag) <
                then_branch = expand () => (spread) { spread = Expand(x, sizes) },
                else_branch = tile () => (tiled) { tiled = Tile(x, sizes) }
            >
        }""",
        *runs(x=fixed(2, 1, times=4), sizes=([1, 2], [2, 3], [2, 5], [2, 4]), flag=(True, False, True, False)),
        about=["Expand", "Tile"],
    )
    yield outer
    yield outer.vary(constant("flag"))
    yield recipe(
        "if-returns-shape",
        "An If chooses the shape for a Reshape outside it.",
        """(x, sizes, flag) => (y) <int64[2] swap = {1, 0}> {
            shape = If(flag) <
                then_branch = keep () => (kept) { kept = Identity(sizes) },
                else_branch = turn () => (turned) { turned = Gather(sizes, swap) }
            >
            y = Reshape(x, shape)
        }""",
        *runs(x=sized((2,), (6,), (12,)), sizes=([1, 2], [2, 3], [3, 4]), flag=(False, True, False)),
        about=["Reshape"],
    )
    yield recipe(
        "if-squeezes-dimension-of-one",
        "A branch squeezes an axis only in the runs where it is 1, so the ranks differ inside the graph.",
        """(x) => (y) <int64[1] axis = {1}, int64[1] one = {1}> {
            dims = Shape(x)
            size = Gather(dims, axis)
            is_one = Equal(size, one)
            result = If(is_one) <
                then_branch = squeeze () => (squeezed) { squeezed = Squeeze(x, axis) },
                else_branch = keep () => (kept) { kept = Identity(x) }
            >
            y = Shape(result)
        }""",
        *runs(x=sized((2, 1, 3), (2, 4, 3), (5, 1, 3))),
        about=["Squeeze"],
    )


def _loop() -> Iterator[Recipe]:
    yield recipe(
        "loop-pads-carried-value",
        "A carried value grows in each turn by pads that are fed to the outer graph.",
        """(x, pads) => (y) <int64 turns = {2}, bool always = {1}> {
            y = Loop(turns, always, x) <body = grow (int64 turn, bool go, float[?, ?] so_far) => (again, grown) {
                again = Identity(go)
                value = Cast <to = 1> (turn)
                grown = Pad(so_far, pads, value)
            }>
        }""",
        *runs(x=fixed(1, 2), pads=([0, 0, 0, 1], [0, 1, 1, 1], [1, 2, 1, 1])),
        about=["Pad"],
    )
    yield recipe(
        "loop-carries-shape",
        "The shape tensor itself is carried and changed, for no turn, for one and for several.",
        """(x, shape, turns) => (y) <bool always = {1}, int64[2] growth = {1, 2}> {
            final = Loop(turns, always, shape) <body = grow (int64 turn, bool go, int64[2] so_far) => (again, grown) {
                again = Identity(go)
                grown = Add(so_far, growth)
            }>
            y = Expand(x, final)
        }""",
        *runs(x=fixed(), shape=([1, 1], [2, 1], [2, 2]), turns=(0, 1, 3)),
        about=["Expand"],
    )
    yield recipe(
        "loop-slices-by-turn",
        "The number of turns comes from a Shape, and the bounds of a Slice from the turn.",
        """(x) => (windows) <bool always = {1}, int64[1] width = {2}, int64[1] front = {0}, int64 one = {1}> {
            dims = Shape(x)
            length = Squeeze(dims, front)
            turns = Sub(length, one)
            windows = Loop(turns, always) <body = slide (int64 turn, bool go) => (again, window) {
                again = Identity(go)
                start = Unsqueeze(turn, front)
                end = Add(start, width)
                window = Slice(x, start, end)
            }>
        }""",
        *runs(x=sized((2,), (6,), (4,))),
        about=["Slice"],
    )
    yield recipe(
        "loop-reads-shape-of-carried-value",
        "Shape in a body sees the carried value of this turn, not the static shape that it started with.",
        """(x, turns) => (y) <bool always = {1}> {
            y = Loop(turns, always, x) <body = grow (int64 turn, bool go, float[?] so_far) => (again, grown) {
                again = Identity(go)
                dims = Shape(so_far)
                size = Cast <to = 1> (dims)
                grown = Concat <axis = 0> (so_far, size)
            }>
        }""",
        *runs(x=fixed(2), turns=(1, 2, 4)),
        about=["Shape"],
    )


def _trivial_branches() -> Iterator[Recipe]:
    yield recipe(
        "if-passes-on-then-doubles",
        "An If whose first branch hands its input on gives the other branch's value in the next run.",
        """(choice, float[N, 1, 1] x) => (y) {
            y = If <
                then_branch = taken () => (kept) { kept = Identity(x) },
                else_branch = other () => (doubled) { doubled = Add(x, x) }
            > (choice)
        }""",
        {"choice": True, "x": floats(1, 1, 1, low=1)},
        {"choice": False, "x": floats(1, 1, 1, low=1)},
        about=["If"],
    )
    yield recipe(
        "branch-folds-away-its-input",
        "An input that only a branch reads is no longer needed once its Shape is folded.",
        """(x, choice) => (y) {
            y = If <
                then_branch = taken () => (int64[1] size) { size = Shape <start = 1> (x) },
                else_branch = other () => (int64[1] none) { none = Constant <value = int64[1] {0}> () }
            > (choice)
        }""",
        {"x": floats(2, 3), "choice": True},
        opset=15,
        about=["If"],
    )
    yield recipe(
        "if-of-constants-then-neg",
        "The reader of an If gets the branch that is taken, also when both branches give constants.",
        """(taken) => (y) {
            chosen = If <then_branch = same () => (float[2] once) { once = Identity(k) },
                         else_branch = doubled () => (float[2] twice) { twice = Add(k, k) }> (taken)
            y = Neg(chosen)
        }""",
        {"taken": True},
        {"taken": False},
        constants={"k": [0.75, -1.5]},
        about=["If"],
    )
    yield recipe(
        "if-of-fed-range-or-empty",
        "One branch of an If may give a Range of a length that is fed, and the other an empty constant.",
        """(taken, limit) => (y) {
            y = If <then_branch = counted () => (int64[?] steps) { steps = Range(start, limit, step) },
                    else_branch = empty () => (int64[0] none) { none = Constant <value = int64[0] {}> () }> (taken)
        }""",
        *({"taken": True, "limit": limit} for limit in (1, 3, 5)),
        {"taken": False, "limit": 3},
        constants={"start": 0, "step": 1},
        about=["If"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _if()
    yield from _loop()
    yield from _trivial_branches()
