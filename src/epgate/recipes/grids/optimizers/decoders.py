"""AttentionFusion on GPT-2, whose projections are Gemms and whose mask is cut from a triangle."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.optimizers._exported import (
    HEADS,
    HIDDEN,
    SHAPES,
    SIZE,
    additive_mask,
    layer_norm,
    length_of,
    model,
    parameters,
    view,
)
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import tapped
from epgate.tensors.values import Array

_LONGEST, _PAST = 8, 3


def _size(y: str, x: str, start: str, end: str) -> str:
    """`x.size(-1)` and its like."""
    return f"""{y}_shape = Shape({x})  {y}_list = Slice({y}_shape, {start}, {end}, list0)
        {y} = Squeeze <axes = [0]> ({y}_list)"""


def _linear(y: str, x: str, layer: str, width: int) -> str:
    return f"""{length_of(f"{y}_batch", x, 0)} {length_of(f"{y}_length", x, 1)}
        {_size(f"{y}_in", x, "minus1", "no_end")}
        {y}_last = Unsqueeze <axes = [0]> ({y}_in)  {y}_matrix = Concat <axis = 0> (minus1, {y}_last)
        {y}_rows = Reshape({x}, {y}_matrix)  {y}_flat = Gemm({y}_rows, {layer}_w, {layer}_b)
        {y}_sizes = Concat <axis = 0> ({y}_batch, {y}_length, list{width})  {y} = Reshape({y}_flat, {y}_sizes)"""


_CACHE = """
    old_k = Gather <axis = 0> (past, at0)  old_k_turned = Transpose <perm = [0, 1, 3, 2]> (old_k)
    all_k = Concat <axis = -1> (old_k_turned, k)  old_v = Gather <axis = 0> (past, at1)
    all_v = Concat <axis = -2> (old_v, v)  k_back = Transpose <perm = [0, 1, 3, 2]> (all_k)
    k_5d = Unsqueeze <axes = [0]> (k_back)  v_5d = Unsqueeze <axes = [0]> (all_v)
    present = Concat <axis = 0> (k_5d, v_5d)"""


def _block(name: str, purpose: str, triangle: Array, *, has_mask: bool = True, has_past: bool = False) -> Recipe:
    perms = {"q": "[0, 2, 1, 3]", "k": "[0, 2, 3, 1]", "v": "[0, 2, 1, 3]"}
    heads = (
        f"{view(f'{p}_split', f'{p}_flat', 'heads', 'minus1')} {p} = Transpose <perm = {perm}> ({p}_split)"
        for p, perm in perms.items()
    )
    keys, values = ("all_k", "all_v") if has_past else ("k", "v")
    nodes = f"""summed = Add(x, earlier) {layer_norm("h", "summed")} {_linear("qkv", "h", "qkv", 3 * HIDDEN)}
        q_flat, k_flat, v_flat = Split <axis = 2, split = {[HIDDEN] * 3}> (qkv) {" ".join(heads)} {_CACHE * has_past}
        products = MatMul(q, {keys})  scores = Div(products, root)
        {_size("keys", "scores", "minus1", "no_end")} {_size("queries", "scores", "minus2", "minus1")}
        older = Sub(keys, queries)  first = Unsqueeze <axes = [0]> (older)
        end = Unsqueeze <axes = [0]> (keys)  rows = Slice(triangle, first, end, list2, list1)
        same_end = Unsqueeze <axes = [0]> (keys)  corner = Slice(rows, list0, same_end, list3, list1)
        is_seen = Cast <to = 9> (corner)  causal = Where(is_seen, scores, very_low)
        {f"{additive_mask()} masked = Add(causal, mask_bias)" * has_mask}
        odds = Softmax <axis = 3> ({"masked" if has_mask else "causal"})  seen = MatMul(odds, {values})
        by_token = Transpose <perm = [0, 2, 1, 3]> (seen) {view("joined", "by_token", "minus1")}
        {_linear("out", "joined", "out", HIDDEN)}  y = Add(summed, out)"""
    feeds: list[dict[str, Data]] = [
        {
            "x": floats(batch, length, HIDDEN),
            "earlier": floats(batch, length, HIDDEN),
            "past": floats(2, batch, HEADS, _PAST, SIZE),
            "mask": [[int(at != 1 or entry == 0) for at in range(length + _PAST * has_past)] for entry in range(batch)],
        }
        for batch, length in SHAPES
    ]
    constants = parameters("out") | parameters("qkv", width=3 * HIDDEN) | {"triangle": triangle[None, None]}
    return model(f"gpt-{name}", purpose, nodes, feeds, constants, "Softmax", "y, present" if has_past else "y")


def recipes() -> Iterator[Recipe]:
    causal = np.tri(_LONGEST, dtype=np.uint8)
    plain = _block("attention", "GPT-2's causal attention becomes one node.", causal)
    for case in (
        plain,
        _block(
            "attention-no-mask", "GPT-2's attention becomes one node without a padding mask.", causal, has_mask=False
        ),
        _block("attention-cache", "GPT-2's attention becomes one node with its cache.", causal, has_past=True),
        _block(
            "attention-float-triangle",
            "GPT-2's attention becomes one node when its triangle is of floats.",
            causal.astype(np.float32),
        ),
        _block(
            "attention-sees-all",
            "With ones in place of the triangle, the fused node is not causal.",
            np.ones_like(causal),
        ),
    ):
        yield case.rewritten({"Attention": 1, "Softmax": 0}, since="extended")
    window = causal - np.tri(_LONGEST, k=-3, dtype=np.uint8)
    yield _block("attention-window", "A band in place of the triangle is no causal mask.", window).rewritten(
        {"Softmax": 1}
    )
    yield from (plain.vary(tapped(name)) for name in ("odds", "scores", "qkv", "k"))
