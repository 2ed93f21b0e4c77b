"""Searches for the next tokens, over a decoder of one layer whose cache they must carry from step to step."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target
from epgate.recipes.variations.neighbours import constant_text

recipes = Table()

_WORDS, _WIDTH, _LENGTH = 12, 8, 8


def _decoder() -> str:
    shapes = {
        "words": (_WORDS, _WIDTH),
        "places": (_LENGTH, _WIDTH),
        "w": (_WIDTH, 3 * _WIDTH),
        "b": (3 * _WIDTH,),
        "head": (_WIDTH, _WORDS),
    }
    constants = "\n".join(
        f"{name} = {constant_text(floats(*shape, low=-1, high=1).sample(name))}" for name, shape in shapes.items()
    )
    return f"""decoder = gpt (
        int32[B, S] input_ids, int32[B, S] position_ids, int32[B, T] attention_mask, float[2, B, 2, P, 4] past_0
    ) => (float[B, S, {_WORDS}] logits, float[2, B, 2, T, 4] present_0) {{
        {constants}
        of_words = Gather(words, input_ids)  of_places = Gather(places, position_ids)  hidden = Add(of_words, of_places)
        seen, present_0 = com.microsoft.Attention(hidden, w, b, attention_mask, past_0)
                          <num_heads = 2, unidirectional = 1>
        both = Add(hidden, seen)  logits = MatMul(both, head)
    }}"""


@recipes.of("GreedySearch Sampling BeamSearch", by="", domain=MICROSOFT, neighbours=False)
def _search(k: Target) -> Iterator[Form]:
    """Token 0 pads a prompt on its left, and ends a sequence."""
    beams = ["beams", "returned", "one"] if k.op == "BeamSearch" else []
    ways = {
        "": ("after prompts of unequal lengths", ["one"], 0),
        "restricted": ("under a penalty, a vocabulary and a ban on repeats", ["penalty", "allowed"], 2),
    }
    constants = {
        "length": np.array([_LENGTH], np.int32),
        "least": np.array([_LENGTH if beams else 5], np.int32),
        "beams": np.array([3], np.int32),
        "returned": np.array([2], np.int32),
    }
    feeds = [{"ids": np.array(ids, np.int32)} for ids in ([[0, 3, 5], [7, 2, 9]], [[4, 11, 1]])]
    for name, (what, inputs, ngram) in ways.items():
        stated = (
            f"eos_token_id = 0, pad_token_id = 0, no_repeat_ngram_size = {ngram}"
            + ", top_p = 0.000001, min_tokens_to_keep = 1" * (k.op == "Sampling")
        )
        node = f"{MICROSOFT}.{k.op}({', '.join(['ids', 'length', 'least', *beams, *inputs])}) <{stated}, {_decoder()}>"
        yield Form(
            name,
            what,
            {"y": node},
            feeds,
            constants | {"one": [1.0], "penalty": [1.5], "allowed": np.array(np.arange(_WORDS) % 5 != 3, np.int32)},
        )
