"""Pools, and the ops that undo one."""

from collections.abc import Iterator

from epgate.recipes.data import Draw
from epgate.recipes.grids.draws import shuffled
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target
from epgate.recipes.grids.kernels._windows import SPATIAL, form_name, geometries

recipes = Table()


@recipes.of("MaxPool AveragePool LpPool")
@recipes.of("NhwcMaxPool", domain=MICROSOFT)
def _pool(k: Target) -> Iterator[Form]:
    dilated, ceil = {"MaxPool": (10, 10), "AveragePool": (19, 10), "LpPool": (18, 18)}.get(k.op, (0, 0))
    for spatial in ("image", "signal", "volume"):
        sizes = SPATIAL[spatial]
        kernel, stated = [3] * len(sizes), geometries(len(sizes), dilated=k.opset >= dilated, ceil=k.opset >= ceil)
        stated |= {"counted": {"count_include_pad": 1, **stated["strided"]}} if k.op == "AveragePool" else {}
        stated |= {"cubic": {"p": 3}} if k.op == "LpPool" else {}
        nodes = {name: k.call("x", kernel_shape=kernel, **each) for name, each in stated.items()}
        shapes = [(2, *sizes, 19), (1, *sizes, 3)] if k.domain == MICROSOFT else [(2, 3, *sizes), (1, 3, *sizes)]
        feeds = [{"x": k.numbers(*shape, low=-8, high=8)} for shape in shapes]
        yield Form(form_name(spatial), f"on a {spatial} with each stride and padding", nodes, feeds)
        if k.op == "MaxPool" and k.opset >= 8:
            nodes = k.each(
                "x", gives=("y", "at"), kernel_shape=[kernel], strides=[[2] * len(sizes)], storage_order=[0, 1]
            )
            yield Form(f"{spatial}-indices", f"on a {spatial}, with its indices in either order", nodes, feeds)


@recipes.of("GlobalAveragePool GlobalMaxPool GlobalLpPool")
def _global(k: Target) -> Iterator[Form]:
    nodes: dict[str, str] = {}
    for name in ("image", "signal", "volume"):
        nodes |= k.each(name, gives=[f"of_{name}"], p=[None, 1] if k.op == "GlobalLpPool" else [None])
    feeds = [{name: k.numbers(batch, 3, *SPATIAL[name]) for name in ("image", "signal", "volume")} for batch in (2, 1)]
    yield Form("", "on a signal, an image and a volume", nodes, feeds)


@recipes.of("MaxUnpool", by="T1")
def _unpool(k: Target) -> Iterator[Form]:
    nodes = {"y": k.call("x", "at", kernel_shape=[2, 2], strides=[2, 2])}
    nodes["sized"] = k.call("x", "at", "shape", kernel_shape=[2, 2], strides=[2, 2])
    at = Draw(lambda random: shuffled(48, 12).make(random).reshape(1, 2, 2, 3))
    yield Form(
        "", "with its shape stated and not", nodes, [{"x": k.numbers(1, 2, 2, 3), "at": at}], {"shape": [1, 2, 4, 6]}
    )


@recipes.of("MaxRoiPool")
def _regions(k: Target) -> Iterator[Form]:
    rois = k.array([[0, 0, 0, 14, 14], [1, 4, 2, 10, 8], [1, 6, 6, 6, 6], [0, 8, 8, 22, 22]])
    nodes = k.each("x", "rois", pooled_shape=[[2, 2], [1, 4]], spatial_scale=[1.0, 0.5])
    yield Form("", "for regions inside and across the edge", nodes, [{"x": k.numbers(2, 3, 9, 10)}], {"rois": rois})
