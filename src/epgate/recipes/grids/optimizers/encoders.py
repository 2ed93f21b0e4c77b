"""AttentionFusion and EmbedLayerNormFusion, on BERT and DistilBERT."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.grids.optimizers._exported import (
    HIDDEN,
    SHAPES,
    additive_mask,
    layer_norm,
    length_of,
    model,
    padding_mask,
    parameters,
    view,
)
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed, second_reader, tapped

_LONGEST = 6


@dataclass(frozen=True)
class _Bert:
    """What a near miss changes."""

    root: str = "root"
    axis: int = 3
    low: str = "very_low"
    is_cast: bool = True
    value_perm: str = "[0, 2, 1, 3]"


def _projections(value_perm: str = "[0, 2, 1, 3]") -> dict[str, tuple[str, str]]:
    perms = {"q": "[0, 2, 1, 3]", "k": "[0, 2, 3, 1]", "v": value_perm}
    return {
        name: (
            f"{name}_product = MatMul(h, {name}_w)  {name}_flat = Add({name}_product, {name}_b)",
            f"{name} = Transpose <perm = {perm}> ({name}_split)",
        )
        for name, perm in perms.items()
    }


_REST = """dense = MatMul(joined, out_w)  biased = Add(dense, out_b)  y = Add(biased, h)"""


def _bert_attention(form: _Bert) -> str:
    heads = (
        f"{project} {view(f'{name}_split', f'{name}_flat', 'heads', 'size')} {turn}"
        for name, (project, turn) in _projections(form.value_perm).items()
    )
    return f"""{" ".join(heads)} {additive_mask(is_cast=form.is_cast, low=form.low)}
        products = MatMul(q, k)  scores = Div(products, {form.root})  masked = Add(scores, mask_bias)
        odds = Softmax <axis = {form.axis}> (masked)  seen = MatMul(odds, v)
        by_token = Transpose <perm = [0, 2, 1, 3]> (seen)  {view("joined", "by_token", f"list{HIDDEN}")} {_REST}"""


def _distilled_attention() -> str:
    split = "{0}_split = Reshape({0}_flat, by_head)"
    heads = (f"{project} {split.format(name)} {turn}" for name, (project, turn) in _projections().items())
    return f"""{length_of("batch", "h", 0)} {length_of("length", "h", 1)} {" ".join(heads)}
        scaled = Div(q, root)  scores = MatMul(scaled, k)  is_padding = Equal(mask, nought)
        mask_sizes = Concat <axis = 0> (batch, list1, list1, length)  mask_4d = Reshape(is_padding, mask_sizes)
        every = Shape(scores)  hidden = Expand(mask_4d, every)  masked = Where(hidden, never, scores)
        odds = Softmax <axis = 3> (masked)  seen = MatMul(odds, v)  by_token = Transpose <perm = [0, 2, 1, 3]> (seen)
        sizes = Concat <axis = 0> (batch, minus1, list{HIDDEN})  joined = Reshape(by_token, sizes) {_REST}"""


def _encoder(
    name: str,
    purpose: str,
    nodes: str,
    *,
    mask: str = "int64",
    ids: str = "int64",
    count: int = 2,
    more: Mapping[str, Data] | None = None,
) -> Recipe:
    feeds: list[dict[str, Data]] = [
        {
            "x": floats(batch, length, HIDDEN),
            "ids": integers(batch, length, low=0, high=9, dtype=ids),
            "kinds": integers(batch, length, low=0, high=1, dtype=ids),
            "mask": np.array(padding_mask(batch, length), mask),
        }
        for batch, length in SHAPES[:count]
    ]
    tables = {"words": floats(10, HIDDEN), "places": floats(_LONGEST, HIDDEN), "segments": floats(2, HIDDEN)}
    constants = (
        parameters("q", "k", "v", "out")
        | parameters("qkv", width=3 * HIDDEN)
        | tables
        | {"never": -np.inf, "three": 3.0, "mild": -2.0, "nought": 0.0, "by_head": [0, -1, 2, 4], **(more or {})}
    )
    return model(name, purpose, nodes, feeds, constants, "Softmax")


def _two_layers() -> Recipe:
    mask = additive_mask()
    layer = f"{layer_norm('h', 'x')} {_bert_attention(_Bert()).replace(mask, '')}"
    own = {*re.findall(r"(\w+) = [A-Z]", layer)}

    def numbered(number: int, x: str) -> str:
        return re.sub(r"\w+", lambda word: x if word[0] == "x" else word[0] + f"_{number}" * (word[0] in own), layer)

    nodes = f"{mask} {numbered(1, 'x')} {numbered(2, 'y_1')}  y = Identity(y_2)"
    return _encoder("bert-two-layers", "Two layers of BERT become two nodes, which share one Cast of the mask.", nodes)


def _attentions() -> Iterator[Recipe]:
    def bert(name: str, purpose: str, form: _Bert, mask: str = "int64") -> Recipe:
        return _encoder(f"bert-{name}", purpose, f"{layer_norm('h', 'x')} {_bert_attention(form)}", mask=mask)

    plain = bert("attention", "BERT's self-attention becomes one node.", _Bert())
    for case in (
        plain,
        bert(
            "attention-int32-mask", "BERT's self-attention becomes one node when its mask is int32.", _Bert(), "int32"
        ),
        bert(
            "attention-float-mask",
            "BERT's self-attention becomes one node when its mask needs no Cast.",
            _Bert(is_cast=False),
            "float32",
        ),
    ):
        yield case.rewritten({"Attention": 1, "Softmax": 0}, since="extended")
    for case in (
        bert(
            "attention-other-scale",
            "Scores that are not divided by the root of a head's size keep their divisor.",
            _Bert(root="three"),
        ),
        bert("attention-other-axis", "A Softmax over queries and keys together is no attention.", _Bert(axis=2)),
        plain.vary(fed("k_w")),
        plain.vary(tapped("odds")),
        plain.vary(second_reader("v_flat")),
    ):
        yield case.rewritten({"Softmax": 1})
    yield bert("attention-mild-mask", "A mask that lowers a score by 2 does not hide its key.", _Bert(low="mild"))
    yield from (plain.vary(tapped(name)) for name in ("h", "mask_bias", "scores", "q", "joined"))
    yield _two_layers().rewritten({"Attention": 2, "Cast": 1}, since="extended")
    nodes = f"{layer_norm('h', 'x')} {_distilled_attention()}"
    distilled = _encoder(
        "distilbert-attention", "DistilBERT's attention, masked by a Where, becomes one node.", nodes, mask="float32"
    )
    distilled.graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, None, HIDDEN]))
    yield distilled.rewritten({"Attention": 1, "Softmax": 0}, since="extended")
    yield distilled.vary(tapped("odds")).rewritten({"Softmax": 1})


_FUSED = f"""narrow = Cast <to = 6> (mask)  joined = com.microsoft.Attention <num_heads = 2> (h, qkv_w, qkv_b, narrow)
             {_REST}"""
_POSITIONS = {
    "range": """ids_shape = Shape(ids)  count = Gather <axis = 0> (ids_shape, at1)  limit = Cast <to = 7> (count)
        steps = Range(at0, limit, at1)  row = Unsqueeze <axes = [0]> (steps)  whole = Shape(ids)
        positions = Expand(row, whole)  of_places = Gather(places, positions)""",
    "nonzero": f"""{length_of("count", "ids", 1)}  ones = ConstantOfShape <value = int64[1] {{1}}> (count)
        found = NonZero(ones)  column = Transpose <perm = [1, 0]> (found)  steps = Squeeze <axes = [1]> (column)
        wide = Cast <to = 7> (steps)  row = Unsqueeze <axes = [0]> (wide)  whole = Shape(ids)
        positions = Expand(row, whole)  of_places = Gather(places, positions)""",
    "sizes": f"""{length_of("rows", "ids", 0)} {length_of("columns", "ids", 1)}  limit = Cast <to = 7> (columns_size)
        steps = Range(at0, limit, at1)  row = Unsqueeze <axes = [0]> (steps)  whole = Concat <axis = 0> (rows, columns)
        positions = Expand(row, whole)  of_places = Gather(places, positions)""",
    "constant": "of_places = Gather(places, stated)",
}


def _embeddings() -> Iterator[Recipe]:
    def embedded(name: str, purpose: str, positions: str, *, has_segments: bool = True, **options: object) -> Recipe:
        segments = "of_kinds = Gather(segments, kinds)  summed = Add(two_of_them, of_kinds)" * has_segments
        # With static shapes, other fusions take the spelled attention apart, and this one needs an Attention.
        attention = _FUSED if "stated" in positions else _bert_attention(_Bert())
        nodes = f"""of_words = Gather(words, ids)  {positions}  two_of_them = Add(of_words, of_places) {segments}
            {layer_norm("h", "summed" if has_segments else "two_of_them")} {attention}"""
        return _encoder(f"embedding-{name}", purpose, nodes, **options).stating(about=("Gather",))  # type: ignore[arg-type]

    batch, length = SHAPES[0]
    by_range = embedded("range", "BERT's three embeddings and their norm become one node.", _POSITIONS["range"])
    for case in (
        by_range,
        embedded("int32", "Embeddings become one node when the ids are int32.", _POSITIONS["range"], ids="int32"),
        embedded("nonzero", "Embeddings become one node when NonZero counts the positions.", _POSITIONS["nonzero"]),
        embedded(
            "no-segments", "Two embeddings and their norm become one node.", _POSITIONS["range"], has_segments=False
        ),
        embedded(
            "static",
            "Embeddings become one node when the positions are constant.",
            _POSITIONS["constant"],
            count=1,
            more={"stated": [list(range(length))] * batch},
        ),
    ):
        yield case.rewritten({"EmbedLayerNormalization": 1}, since="extended")
    for name, purpose, stated in (
        ("from-one", "Constant positions that start at 1 keep their offset.", [list(range(1, length + 1))] * batch),
        (
            "by-entry",
            "Constant positions that differ between entries stay apart.",
            [list(range(length)), list(range(length))[::-1]],
        ),
    ):
        yield embedded(f"static-{name}", purpose, _POSITIONS["constant"], count=1, more={"stated": stated})
    yield embedded(
        "by-sizes", "Embeddings are right when their positions are expanded to listed sizes.", _POSITIONS["sizes"]
    )
    shifted = _POSITIONS["range"].replace("Range(at0, limit, at1)", "Range(limit, at0, backward)")
    yield embedded(
        "range-backward", "Positions that count down are not taken for the usual ones.", shifted, more={"backward": -1}
    )
    yield from (
        by_range.vary(each) for each in (tapped("summed"), tapped("of_words"), tapped("positions"), fed("places"))
    )


def recipes() -> Iterator[Recipe]:
    yield from _attentions()
    yield from _embeddings()
