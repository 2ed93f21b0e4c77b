"""Ops that work along axes: reductions, running sums, Softmax and TopK."""

from collections.abc import Iterator

from epgate.recipes.data import Data, Draw, integers
from epgate.recipes.grids.kernels._table import Table
from epgate.recipes.grids.kernels._target import Form, Target

recipes = Table(data_sets=1)

_SHAPES = ((2, 3, 2, 19), (3, 1, 4, 5), (1, 1, 1, 1))
_AXES = ([0], [1], [-1], [0, 1], [1, 2], [2, 3], [0, 3], [3, 1], [0, 1, 2, 3])


def _reducing(k: Target, *shape: int) -> Draw:
    """Values whose sums and products are exact, or well inside the type."""
    if k.op == "ReduceProd":
        values = k.array([1] * 24 + [-1] * 6 + ([2, 0.5] if k.is_float else [-1, 2]))
        return Draw(lambda random: values[integers(*shape, low=0, high=len(values) - 1).make(random)])
    if k.op == "ReduceLogSum":
        return k.numbers(*shape, low=0.25, high=2.25)
    return k.anything(*shape) if k.op in ("ReduceMax", "ReduceMin") and k.dtype != "int64" else k.numbers(*shape)


def _over(k: Target, axes: list[list[int]], keepdims: tuple[int, ...]) -> tuple[dict[str, str], dict[str, Data]]:
    names = {"axes_" + "_".join(map(str, each)).replace("-", "m"): each for each in axes}
    is_input = k.opset >= (13 if k.op == "ReduceSum" else 18)
    nodes = {
        f"{'kept' if keep else 'dropped'}_{name}": k.call(
            "x", *[name] * is_input, axes=None if is_input else each, keepdims=keep
        )
        for name, each in names.items()
        for keep in keepdims
    }
    return nodes, dict(names)


@recipes.of("ReduceSum ReduceMean ReduceProd ReduceMax ReduceMin ReduceSumSquare ReduceL1 ReduceL2")
@recipes.of("ReduceLogSum ReduceLogSumExp")
def _reduce(k: Target) -> Iterator[Form]:
    if not k.is_float and k.op.startswith("ReduceLog"):  # the spec does not say how a logarithm becomes an integer
        return
    axes = [[axis % 4 for axis in each] if k.opset < 11 else each for each in _AXES]
    nodes, constants = _over(k, axes, (1,))
    nodes |= _over(k, axes[1:5:3], (0,))[0] | {"everything": k.call("x"), "to_scalar": k.call("x", keepdims=0)}
    yield Form("", "along each kind of axes", nodes, [{"x": _reducing(k, *shape)} for shape in _SHAPES], constants)
    if k.op in ("ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin") and k.dtype != "float16":
        # With enough rows for each thread, these have a loop of their own for each kind of axes.
        nodes, constants = _over(k, [[0], [1], [2], [0, 2], [1, 2]], (0,))
        yield Form(
            "wide",
            "on tensors wide enough for its fast loops",
            nodes,
            [{"x": _reducing(k, *shape)} for shape in ((70, 9, 8), (4, 3, 700))],
            constants,
        )


@recipes.of("ArgMax ArgMin")
def _arg(k: Target) -> Iterator[Form]:
    nodes = k.each("x", axis=[None, 1, 3, *k.since(11, -2)], keepdims=[1, 0], select_last_index=[None, *k.since(12, 1)])
    feeds = [{"x": integers(*shape, low=0, high=5, dtype=k.dtype)} for shape in _SHAPES]
    yield Form("", "along each axis, among equal values", nodes, feeds)
    nodes = k.each("x", select_last_index=[None, *k.since(12, 1)])
    yield Form(
        "vector", "on a vector", nodes, [{"x": integers(size, low=0, high=99, dtype=k.dtype)} for size in (259, 1)]
    )


@recipes.of("CumSum CumProd", by="T T2")
def _running(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "middle", exclusive=[0, 1], reverse=[0, 1])
    nodes |= {"along_first": k.call("x", "first"), "along_last": k.call("x", "last", reverse=1)}
    axes = {name: k.array(axis, k.other) for name, axis in (("first", 0), ("middle", 1), ("last", -1))}
    feeds: list[dict[str, Data]] = [
        {"x": k.numbers(*shape, low=-1, high=1)} for shape in ((2, 3, 7, 5), (1, 1, 1, 1), (2, 0, 1, 3))
    ]
    nodes |= k.each("deep", "middle", gives=["z"], exclusive=[0, 1], reverse=[0, 1])
    feeds = [{**feed, "deep": k.numbers(1, 3, 1, 1, 1, 1, 3, low=-1, high=1)} for feed in feeds]
    yield Form("", "along each axis and in each direction", nodes, feeds, axes)


@recipes.of("Softmax LogSoftmax Hardmax")
def _softmax(k: Target) -> Iterator[Form]:
    nodes = k.each("x", axis=[None, 0, 1, 3, *k.since(11, -2)])
    yield Form("", "along each axis", nodes, [{"x": k.numbers(*shape, low=-4, high=4)} for shape in _SHAPES])


@recipes.of("TopK")
def _top(k: Target) -> Iterator[Form]:
    """A kernel picks one by a scan, a few with a heap, and many by a partition."""
    nodes, counts = dict[str, str](), {"one": 1, "few": 3, "many": 30, "all": 40}
    for name, count in counts.items():
        inputs, stated = (("x", name), None) if k.opset >= 10 else (("x",), count)
        nodes |= k.each(
            *inputs, gives=(f"{name}_values", f"{name}_at"), k=[stated], axis=[1, 2], largest=[None, *k.since(11, 0)]
        )
    feeds = [{"x": k.numbers(rows, 40, 41, low=-8, high=8)} for rows in (1,)]
    yield Form(
        "",
        "for one, a few and many, among equal values",
        nodes,
        feeds,
        {name: [count] for name, count in counts.items()},
    )
