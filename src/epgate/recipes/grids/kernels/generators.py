"""Ops that make a tensor from a few numbers, and the transforms of signals."""

from collections.abc import Iterator

from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target, type_code

recipes = Table()


@recipes.of("ConstantOfShape", by="T2")
def _constant(k: Target) -> Iterator[Form]:
    feeds = [{"shape": shape} for shape in ([2, 3], [1, 37], [4, 0])]
    yield Form("", "for several shapes", {"y": k.call("shape", value=k.array([1]))}, feeds)


@recipes.of("EyeLike", by="T1 T2")
def _eye(k: Target) -> Iterator[Form]:
    nodes = k.each("x", k=[None, 1, -2, 9], dtype=[None if k.other == k.dtype else type_code(k.other)])
    yield Form("", "on each diagonal", nodes, [{"x": k.numbers(*shape)} for shape in ((3, 5), (4, 2), (0, 2))])


@recipes.of("Range")
@recipes.of("Range", domain=MICROSOFT)
def _range(k: Target) -> Iterator[Form]:
    bounds = ((1, 9, 2), (7, -3, -3), (2, 2, 1), (5, 1, 1))
    feeds = [dict(zip(("start", "limit", "delta"), map(k.array, each), strict=True)) for each in bounds]
    nodes = {"y": k.call("start", "limit", "delta")}
    yield Form(
        "",
        "upward, downward and empty",
        nodes | ({"by_one": k.call("start", "limit")} if k.domain == MICROSOFT else {}),
        feeds,
    )


@recipes.of("BlackmanWindow HammingWindow HannWindow", by="T2 T1")
def _window(k: Target) -> Iterator[Form]:
    if k.is_float:  # the spec does not say how its values become integers
        nodes = k.each("size", periodic=[None, 0], output_datatype=[type_code(k.dtype)])
        feeds = [{"size": k.array(size, k.other)} for size in (10, 2, 37)]
        yield Form("", "periodic and symmetric", nodes, feeds, tolerance=None if k.dtype == "float16" else 1e-5)


@recipes.of("MelWeightMatrix", by="T3 T1", neighbours=False)
def _mel(k: Target) -> Iterator[Form]:
    if k.is_float:
        node = k.call("bins", "length", "rate", "low", "high", output_datatype=type_code(k.dtype))
        sizes = {"bins": 8, "length": 64, "rate": 8192}
        feed = {name: k.array(size, k.other) for name, size in sizes.items()} | {"low": 100.0, "high": 4000.0}
        yield Form("", "for eight bins", {"y": node}, [feed], tolerance=None if k.dtype == "float16" else 1e-5)


def _transform_tolerance(k: Target) -> float:
    return {"float16": 1e-2, "float32": 2e-4}.get(k.dtype, 1e-9)


@recipes.of("DFT", by="T1 T2")
def _dft(k: Target) -> Iterator[Form]:
    """A power of two has a radix-2 transform, and any other length Bluestein's."""

    def along(x: str, axis: int, length: str = "", **attributes: int) -> str:
        return (
            k.call(x, length, f"axis{axis}", **attributes)
            if k.opset >= 20
            else k.call(x, length, axis=axis, **attributes)
        )

    nodes = {f"{x}_{axis}": along(x, axis) for x in ("real", "complex") for axis in (1, 2)}
    nodes |= {f"inverse_{axis}": along("complex", axis, inverse=1) for axis in (1, 2)}
    nodes |= {f"onesided_{axis}": along("real", axis, onesided=1) for axis in (1, 2)}
    constants = {"axis1": 1, "axis2": 2, "shorter": k.array(4, k.other), "longer": k.array(10, k.other)}
    feeds = [{"real": k.numbers(2, 8, 6, 1), "complex": k.numbers(2, 8, 6, 2)}]
    yield Form(
        "", "for real and complex signals of any length", nodes, feeds, constants, tolerance=_transform_tolerance(k)
    )
    nodes = {f"{x}_{length}": along(x, 1, length) for x in ("real", "complex") for length in ("shorter", "longer")}
    yield Form("lengths", "as it cuts or pads the signal", nodes, feeds, constants, tolerance=_transform_tolerance(k))


@recipes.of("STFT", by="T1 T2")
def _stft(k: Target) -> Iterator[Form]:
    nodes = k.each("real", "step", "", "length", onesided=[1, 0]) | k.each(
        "real", "step", "window", gives=["windowed"], onesided=[1, 0]
    )
    constants = {"step": k.array(3, k.other), "length": k.array(8, k.other), "window": k.numbers(6, low=0, high=1)}
    feeds = [{"real": k.numbers(2, size, 1), "complex": k.numbers(2, size, 2)} for size in (20, 8)]
    yield Form("", "with a window and without", nodes, feeds, constants, tolerance=_transform_tolerance(k))
    nodes = {"y": k.call("complex", "step", "", "length", onesided=0)}
    yield Form("complex", "for a complex signal", nodes, feeds, constants, tolerance=_transform_tolerance(k))
