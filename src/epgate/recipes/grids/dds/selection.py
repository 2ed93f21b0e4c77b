"""NonZero, Compress, Unique and TopK on inputs that are long enough for their fast and parallel paths."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.data import Draw, flags, integers
from epgate.recipes.grids.draws import anything, int64s
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe


def _sparse(dtype: str, shape: tuple[int, ...], share: float) -> Draw:
    return Draw(lambda random: anything(dtype, *shape).make(random) * flags(*shape, share=share).make(random))


def _drawn_from(count: int, dtype: str, length: int, *rest: int) -> Draw:
    """Slices along the first axis, of which at most `count` differ."""
    picks = integers(length, low=0, high=count - 1)
    return Draw(lambda random: anything(dtype, count, *rest).make(random)[picks.make(random)])


def _non_zero() -> Iterator[Recipe]:
    for dtype, shape in product(("bool", "uint8", "int32", "int64", "float32"), ((9001,), (67, 65), (2, 3, 17, 41))):
        yield grid_case(
            f"large-nonzero-{dtype}-rank{len(shape)}",
            f"NonZero finds many, then few, then none of the values in {dtype}{list(shape)}.",
            {"y": call("NonZero", "x")},
            *({"x": _sparse(dtype, shape, share)} for share in (0.7, 0.01, 0)),
        )


def _compress() -> Iterator[Recipe]:
    shape = (13, 18, 35)
    for dtype in ("uint8", "float16", "float32", "int64", "bool"):
        masks = {f"mask{axis}": flags(length) for axis, length in enumerate(shape)}
        yield grid_case(
            f"large-compress-{dtype}",
            f"Compress picks along each axis of {dtype}{list(shape)}, and from all its values by a shorter condition.",
            {
                **{f"axis{axis}": call("Compress", "x", f"mask{axis}", axis=axis) for axis in range(3)},
                "flat": call("Compress", "x", "mask"),
            },
            *({"x": anything(dtype, *shape), "mask": flags(8001, share=share), **masks} for share in (0.9, 0.05)),
        )


def _unique() -> Iterator[Recipe]:
    outputs = "y, first, inverse, counts"
    for dtype, is_sorted in product(("float32", "int64", "int8", "string"), (0, 1)):
        order = "sorted" if is_sorted else "unsorted"
        yield grid_case(
            f"large-unique-{dtype}-{order}",
            f"Unique gives the {order} distinct ones of thousands of {dtype} values, whether they are many or few.",
            {outputs: call("Unique", "x", sorted=is_sorted)},
            {"x": _drawn_from(700, dtype, 4099)},
            {"x": _drawn_from(3, dtype, 1000)},
        )
        if dtype != "string":
            yield grid_case(
                f"large-unique-rows-{dtype}-{order}",
                f"Unique gives the {order} distinct ones of 300 rows of {dtype}.",
                {outputs: call("Unique", "x", sorted=is_sorted, axis=0)},
                {"x": _drawn_from(90, dtype, 300, 17)},
            )


def _top_k() -> Iterator[Recipe]:
    """A kernel scans for a K of 1, keeps a heap for a small K, and partitions for a large one. Floats have ties."""
    layouts = (("rows", (19, 1001), 1), ("columns", (5, 301, 7), 1), ("one-row", (1, 20011), 1))
    for dtype, (layout, shape, axis) in product(("float32", "float64", "int32", "int64"), layouts):
        counts = (1, 5, 40, 290)
        for largest in (1, 0) if dtype == "float32" else (int(layout != "columns"),):
            end = "largest" if largest else "smallest"
            yield grid_case(
                f"large-topk-{end}-{layout}-{dtype}",
                f"TopK finds from 1 to 290 of the {end} values along axis {axis} of {dtype}{list(shape)}.",
                {f"values{k}, indices{k}": call("TopK", "x", f"k{k}", axis=axis, largest=largest) for k in counts},
                {"x": anything(dtype, *shape)},
                constants={f"k{k}": int64s(k) for k in counts},
            )


def _masking() -> Iterator[Recipe]:
    for width in (1, 28, 200):
        rows = 12000 // width
        yield grid_case(
            f"large-masked-rows-{width}-wide",
            f"A mask picks among {rows} rows of {width} values, and they are put back negated.",
            {"picked": call("GatherND", "x", "where"), "y": call("ScatterND", "x", "where", "negated")},
            *({"x": anything("float32", rows, width), "mask": flags(rows, share=share)} for share in (0.8, 0.1)),
            before="found = NonZero(mask)  where = Transpose(found)  rows = GatherND(x, where)  negated = Neg(rows)",
            about=["NonZero", "GatherND", "ScatterND"],
        )


def recipes() -> Iterator[Recipe]:
    yield from _non_zero()
    yield from _compress()
    yield from _unique()
    yield from _top_k()
    yield from _masking()
