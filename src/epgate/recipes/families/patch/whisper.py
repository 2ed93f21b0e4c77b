"""WhisperBeamSearch, which learned the ids of Whisper's special tokens in 1.17.1.

The model is a toy with Whisper's signature: a token's logits are its row of a table, plus what the audio and the
earlier tokens have left in the caches.
"""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe, recipe

_CACHE = "float[B, 1, {}, 10]"
_SELF, _PAST, _CROSS = (_CACHE.format(length) for length in ("S", "P", 1))

# Tokens 0 to 3 are words, and 4 to 9 are special. Only words are likely, so no sequence ends early.
_LOGITS = """
    table = Constant <value = float[4, 10] {
        0, 3, 1, 2, -99, -99, -99, -99, -99, -99,
        1, 0, 3, 2, -99, -99, -99, -99, -99, -99,
        2, 1, 0, 3, -99, -99, -99, -99, -99, -99,
        3, 2, 1, 0, -99, -99, -99, -99, -99, -99
    }> ()
    words = Constant <value = int32 {4}> ()
    word = Mod(%s, words)
    row = Gather(table, word)
    heads = Constant <value = int64[1] {1}> ()
    entry = Unsqueeze(row, heads)
"""

_ENCODER = f"""encode (float[B, 1, 10] encoder_input_ids, int32[B, 1] decoder_input_ids) => (
    float[B, 1, 10] logits, float[B, 1, 10] encoder_hidden_states,
    {_SELF} present_key_self_0, {_SELF} present_value_self_0,
    {_CROSS} present_key_cross_0, {_CROSS} present_value_cross_0
) {{
    {_LOGITS % "decoder_input_ids"}
    encoder_hidden_states = Neg(encoder_input_ids)
    logits = Add(row, encoder_input_ids)
    present_key_self_0 = Neg(entry)
    present_value_self_0 = Abs(entry)
    present_key_cross_0 = Unsqueeze(encoder_hidden_states, heads)
    present_value_cross_0 = Unsqueeze(encoder_input_ids, heads)
}}"""

_DECODER = f"""decode (
    int32[B, 1] input_ids,
    {_PAST} past_key_self_0, {_PAST} past_value_self_0, {_CROSS} past_key_cross_0, {_CROSS} past_value_cross_0
) => (float[B, 1, 10] logits, {_SELF} present_key_self_0, {_SELF} present_value_self_0) {{
    {_LOGITS % "input_ids"}
    present_key_self_0 = Concat <axis = 2> (past_key_self_0, entry)
    present_value_self_0 = Concat <axis = 2> (past_value_self_0, entry)
    heard = Squeeze(past_value_cross_0, heads)
    earlier = ReduceMin <axes = [2], keepdims = 0> (past_key_self_0)
    logits = Sum(row, heard, earlier)
}}"""


def _search(name: str, purpose: str, token_ids: str = "", *, min_length: str = "one") -> Recipe:
    return recipe(
        f"whisper-{name}",
        f"WhisperBeamSearch {purpose}.",
        f"""(audio, max_length) => (tokens) {{
            tokens = com.microsoft.WhisperBeamSearch <
                model_type = 2, eos_token_id = 4, pad_token_id = 4, decoder_start_token_id = 5, {token_ids}
                encoder = {_ENCODER}, decoder = {_DECODER}
            > (audio, max_length, {min_length}, one, one, no_penalty)
        }}""",
        {"audio": floats(3, 1, 10), "max_length": np.array([7], np.int32)},
        {"audio": floats(1, 1, 10), "max_length": np.array([4], np.int32)},
        constants={"one": np.array([1], np.int32), "no_penalty": [1.0]},
        about=["WhisperBeamSearch"],
    )


def recipes() -> Iterator[Recipe]:
    yield _search("one-beam", "with one beam takes the likeliest token at each step")
    yield _search("no-min-length", "needs no minimum length", min_length='""')
    yield _search(
        "special-token-ids",
        "takes the ids of the task and timestamp tokens, as exporters state them",
        "translate_token_id = 6, transcribe_token_id = 7, "
        "no_timestamps_token_id = 8, beginning_timestamp_token_id = 9,",
    ).stating(fixed_by=(19509,))
