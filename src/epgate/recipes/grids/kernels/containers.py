"""Sequences, optional values and control flow. Each case gives tensors, so that every release can answer."""

from collections.abc import Iterator

from onnx import TensorProto

from epgate.recipes.data import Data
from epgate.recipes.grids.graphs import call
from epgate.recipes.grids.kernels._table import Table
from epgate.recipes.grids.kernels._target import Form, Target, type_code

recipes = Table()


def _text(k: Target, rank: int = 2) -> str:
    """The type of a value of a subgraph, in ONNX text."""
    name = TensorProto.DataType.Name(type_code(k.dtype)).lower()
    return f"{name}[{','.join('?' * rank)}]" if rank else name


def _tensors(k: Target) -> list[dict[str, Data]]:
    return [{name: k.anything(rows, 3) for name in "abc"} for rows in (2, 1)]


def _joined(**sequences: str) -> tuple[dict[str, str], str]:
    """Nodes that give sequences, and for each an output that has its tensors end to end."""
    before = "\n".join(f"{name}_sequence = {node}" for name, node in sequences.items())
    return {name: call("ConcatFromSequence", f"{name}_sequence", axis=0) for name in sequences}, before


@recipes.of("SequenceConstruct SequenceEmpty ConcatFromSequence", by="S", neighbours=False)
def _making(k: Target) -> Iterator[Form]:
    if k.op == "SequenceEmpty":
        before = f"none = {k.call(dtype=type_code(k.dtype))}  all = SequenceInsert(none, a)"
    else:
        before = "all = SequenceConstruct(a, b, c)"
    nodes = {
        f"y_{axis % 3}_{new}": call("ConcatFromSequence", "all", axis=axis, new_axis=new)
        for axis in (0, 1, -1)
        for new in (0, 1)
    }
    yield Form("", "as its tensors are joined and stacked along each axis", nodes, _tensors(k), before=before)


@recipes.of("SequenceAt SequenceInsert SequenceErase", by="S I", neighbours=False)
@recipes.of("SequenceLength", by="S", neighbours=False)
def _editing(k: Target) -> Iterator[Form]:
    places = {"first": 0, "second": 1, "last": -1}
    if k.op == "SequenceLength":
        yield Form(
            "", "for three tensors", {"y": k.call("all")}, _tensors(k), before="all = SequenceConstruct(a, b, c)"
        )
        return
    more = ["c"] * (k.op == "SequenceInsert")
    nodes, before = {f"at_{name}": k.call("all", *more, name) for name in places}, ""
    if k.op != "SequenceAt":
        nodes, before = _joined(**nodes, at_end=k.call("all", *more))
    constants = {name: k.array(place, k.other) for name, place in places.items()}
    yield Form(
        "", "at each end and between", nodes, _tensors(k), constants, f"all = SequenceConstruct(a, b, c) {before}"
    )


@recipes.of("SplitToSequence", by="T I", neighbours=False)
def _splitting(k: Target) -> Iterator[Form]:
    pieces = {
        "ones": k.call("x", axis=1),
        "dropped": k.call("x", axis=1, keepdims=0),
        "even": k.call("x", "two", axis=-1),
        "listed": k.call("x", "sizes"),
    }
    nodes, before = _joined(**pieces)
    constants = {"two": k.array(2, k.other), "sizes": k.array([1, 2], k.other)}
    yield Form("", "by ones, by a size and by a list", nodes, [{"x": k.anything(3, 2, 4)}], constants, before)


@recipes.of("Optional", by="V", neighbours=False)
@recipes.of("OptionalGetElement OptionalHasElement", by="", neighbours=False)
def _optional(k: Target) -> Iterator[Form]:
    before = f"""some = Optional(a)  none = Optional <type = {_text(k)}> ()
                 pair = SequenceConstruct(a, b)  some_pair = Optional(pair)  got_pair = OptionalGetElement(some_pair)"""
    nodes = {"got": "OptionalGetElement(some)", "has": "OptionalHasElement(some)", "lacks": "OptionalHasElement(none)"}
    nodes |= {"joined": call("ConcatFromSequence", "got_pair", axis=0)}
    yield Form("", "for a tensor, a sequence and nothing", nodes, _tensors(k), before=before)


@recipes.of("If", by="V", neighbours=False)
def _branching(k: Target) -> Iterator[Form]:
    node = f"""If(flag) <then_branch = yes () => ({_text(k)} p) {{ p = Identity(a) }},
                        else_branch = no () => ({_text(k)} q) {{ q = Identity(b) }}>"""
    feeds = [{**feed, "flag": flag} for feed, flag in zip(_tensors(k), (True, False), strict=True)]
    yield Form("", "in either branch", {"y": node}, feeds)


@recipes.of("Loop", by="V", neighbours=False)
def _looping(k: Target) -> Iterator[Form]:
    tensor = _text(k)
    body = f"""body = turn (int64 i, bool go, {tensor} old) => (bool more, {tensor} new, {tensor} seen) {{
                   more = Identity(go)  new = Identity(b)  seen = Identity(old) }}"""
    feeds = [{**feed, "turns": turns} for feed, turns in zip(_tensors(k), (3, 1), strict=True)]
    yield Form(
        "", "with a carried and a scanned value", {"y, each": f"Loop(turns, yes, a) <{body}>"}, feeds, {"yes": True}
    )


@recipes.of("Scan", by="V", neighbours=False)
def _scanning(k: Target) -> Iterator[Form]:
    tensor = _text(k)
    body = f"""body = step ({tensor} old, {tensor} row) => ({tensor} new, {tensor} seen) {{
                   new = Identity(row)  seen = Identity(old) }}"""
    if k.opset < 9:
        nodes = {
            f"y{back}, each{back}": f'Scan("", a, x) <num_scan_inputs = 1, directions = [{back}], {body}>'
            for back in (0, 1)
        }
        yield Form(
            "", "over a batch, in either direction", nodes, [{"a": k.anything(2, 2, 2), "x": k.anything(2, 3, 2, 2)}]
        )
        return
    ways = {
        "forward": "",
        "backward": "scan_input_directions = [1], scan_output_directions = [1],",
        "across": "scan_input_axes = [1], scan_output_axes = [2],",
    }
    nodes = {
        f"{name}, {name}_each": f"Scan(a, x) <num_scan_inputs = 1, {stated} {body}>" for name, stated in ways.items()
    }
    yield Form(
        "", "along each axis and in either direction", nodes, [{"a": k.anything(3, 2), "x": k.anything(3, 3, 2)}]
    )
