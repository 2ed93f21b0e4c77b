"""Loops and scans whose number of turns, or whose values, are sized by the data."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe, recipe


def recipes() -> Iterator[Recipe]:
    yield after_compress(
        "loop-per-element",
        "A Loop takes a turn per selected element. With none, its scan output has the shape that the body declares.",
        """count = Size(kept)
           y = Loop(count, "") <body = each (int64 turn, bool going) => (bool still, float[2] scaled) {
               still = Identity(going)
               element = Gather(kept, turn)
               scaled = Mul(element, w)
           }>""",
        x=floats(5),
        constants={"w": floats(2)},
    )
    yield after_compress(
        "loop-stacks-empty",
        "A Loop stacks scan outputs that are empty in every turn.",
        """y = Loop(turns, "") <body = each (int64 turn, bool going) => (bool still, float[?, 4] negated) {
               still = Identity(going)
               negated = Neg(kept)
           }>""",
        constants={"turns": 2},
    )
    yield after_compress(
        "scan-empty-rows",
        "A Scan walks over rows that have no elements.",
        """y = Scan(kept) <num_scan_inputs = 1, body = each (float[?] row) => (float[?] negated) {
               negated = Neg(row)
           }>""",
        axis=1,
    )
    yield after_compress(
        "scan-no-rows",
        "A Scan over no rows gives its initial state.",
        """y = Scan(start, kept) <
               num_scan_inputs = 1,
               body = each (float[4] before, float[4] row) => (float[4] after) { after = Add(before, row) }
           >""",
        constants={"start": floats(4)},
    )
    yield after_compress(
        "if-passes-on-selection",
        "An If passes on a selection from the outer scope, empty or not, or else a tensor of a fixed size.",
        """count = Size(kept)
           is_short = Less(count, most)
           y = If(is_short) <
               then_branch = short () => (float[?, 4] all) { all = Identity(kept) },
               else_branch = long () => (float[1, 4] mean) { mean = ReduceMean <axes = [0]> (kept) }
           >""",
        constants={"most": 9},
    )
    yield recipe(
        "compress-until-empty",
        "A carried value shrinks in each turn of a Loop, which ends when nothing is left of it.",
        """(x) => (left, sizes) {
            left, sizes = Loop("", go, x) <
                body = peel (int64 turn, bool going, float[?] before) => (bool still, float[?] after, int64 size) {
                    top = ReduceMax(before)
                    is_lower = Less(before, top)
                    after = Compress(before, is_lower)
                    size = Size(after)
                    still = Greater(size, zero)
                }
            >
        }""",
        *({"x": x} for x in ([2.0, 5.0, 2.0, 1.0], [3.0] * 4, [4.0, 1.0, 3.0, 2.0])),
        constants={"go": True, "zero": 0},
        about=["Compress", "Loop"],
    )
