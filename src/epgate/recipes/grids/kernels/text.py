"""Ops on strings and on tokens."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Choices, Form, Target

recipes = Table()

_SENTENCES = ["The quick  brown fox", "", " naïve café, 猫 ", "a,b;;c d"]


@recipes.of("StringConcat")
def _concat(k: Target) -> Iterator[Form]:
    nodes = {
        "same": k.call("x", "y"),
        "suffixed": k.call("x", "one"),
        "prefixed": k.call("one", "y"),
        "by_row": k.call("x", "row"),
    }
    feeds = [{"x": k.anything(rows, 3), "y": k.anything(rows, 3), "one": "é", "row": k.anything(3)} for rows in (2, 0)]
    yield Form("", "in each pattern of broadcast", nodes, feeds)


@recipes.of("StringSplit", by="T1")
def _split(k: Target) -> Iterator[Form]:
    nodes = k.each("x", gives=("y", "counts"), delimiter=[None, ",", ";;"], maxsplit=[None, 1])
    yield Form("", "at spaces and at delimiters", nodes, [{"x": [[_SENTENCES[0], _SENTENCES[3]], ["one", "x, y;; z"]]}])


@recipes.of("RegexFullMatch", by="T1")
def _match(k: Target) -> Iterator[Form]:
    nodes = {
        name: k.call("x", pattern=pattern)
        for name, pattern in (("words", "[A-Za-z ]+"), ("part", "quick"), ("any", ".*é.*"))
    }
    yield Form("", "where a pattern matches all, a part or nothing", nodes, [{"x": _SENTENCES}])


@recipes.of("StringNormalizer", by="X")
def _normalize(k: Target) -> Iterator[Form]:
    """The locale C is the only one that every machine has."""
    stated: Choices = {
        "case_change_action": [None, "LOWER", "UPPER"],
        "is_case_sensitive": [0, 1],
        "locale": ["C"],
    }
    nodes = k.each("x", **stated, stopwords=[None, ["the", "AND"]])
    yield Form(
        "",
        "in each case, with stop words and without",
        nodes,
        [{"x": ["The", "cat", "and", "the", "DOG"]}, {"x": ["the"]}],
    )


@recipes.of("TfIdfVectorizer")
def _count(k: Target) -> Iterator[Form]:
    pool, rows = [2, 3, 5, 2, 3, 5, 4, 3, 3], [[2, 3, 3, 5, 4, 2, 9, 3], [5, 9, 4, 3, 3, 3, 2, 3]]
    is_text = k.dtype == "string"
    stated: Choices = {
        "pool_strings" if is_text else "pool_int64s": [list(map(str, pool)) if is_text else pool],
        "ngram_counts": [[0, 3]],
        "ngram_indexes": [[0, 1, 2, 3, 4, 5]],
        "weights": [[0.5, 1.0, 2.0, 3.0, 0.25, 4.0]],
    }
    nodes = k.each(
        "x", mode=["TF", "IDF", "TFIDF"], min_gram_length=[1, 2], max_gram_length=[2], max_skip_count=[0, 2], **stated
    )
    yield Form(
        "", "in each mode, with skips and without", nodes, [{"x": np.array(rows).astype(str if is_text else k.dtype)}]
    )


@recipes.of("Tokenizer", domain=MICROSOFT)
def _tokenize(k: Target) -> Iterator[Form]:
    ways: dict[str, Choices] = {
        "split": {"separators": [[" ", "[,;]"]], "mincharnum": [1, 2]},
        "matched": {"tokenexp": ["[a-z]+"], "mincharnum": [1, 4]},
        "characters": {"separators": [[""]], "mincharnum": [1]},
    }
    for name, stated in ways.items():
        nodes = k.each("x", mark=[0, 1], pad_value=["#"], **stated) | k.each(
            "table", gives=["rows"], mark=[0], pad_value=[""], **stated
        )
        yield Form(
            "" if name == "split" else name,
            f"for tokens that are {name}",
            nodes,
            [{"x": _SENTENCES, "table": [_SENTENCES[:2], _SENTENCES[2:]]}],
        )


@recipes.of("MurmurHash3", by="T1", domain=MICROSOFT)
def _hash(k: Target) -> Iterator[Form]:
    yield Form(
        "", "for each seed, signed and not", k.each("x", seed=[None, 42], positive=[1, 0]), [{"x": k.anything(3, 5)}]
    )


@recipes.of("NGramRepeatBlock", domain=MICROSOFT)
def _block(k: Target) -> Iterator[Form]:
    feeds = [{"ids": integers(4, length, low=0, high=2), "scores": floats(4, 5)} for length in (12, 2)]
    yield Form("", "for n-grams of each size", k.each("ids", "scores", ngram_size=[1, 2, 3]), feeds)


@recipes.of("NGramHashMapping", by="M", domain=MICROSOFT)
def _hash_ngrams(k: Target) -> Iterator[Form]:
    stated: dict[str, Attribute] = {"max_ngram_size": 3, "n_head_per_ngram": 2, "pad_id": 2}
    nodes = {
        "y, present": k.call("ids", "factors", "sizes", **stated),
        "z, later": k.call("ids", "factors", "sizes", "past", "offsets", **stated),
    }
    feeds = [
        {"ids": k.numbers(2, length, low=0, high=99), "past": k.numbers(2, 2, low=0, high=99)} for length in (5, 1)
    ]
    constants = {
        "factors": k.array([10007, 331, 7919]),
        "sizes": k.array([101, 103, 107, 109]),
        "offsets": k.array([0, 101, 204, 311]),
    }
    yield Form("", "with a past and without", nodes, feeds, constants)


@recipes.of("DynamicTimeWarping", by="F", domain=MICROSOFT)
def _warp(k: Target) -> Iterator[Form]:
    feeds = [{"costs": floats(*shape, low=0.5, high=2.5)} for shape in ((5, 8), (7, 2), (1, 1))]
    yield Form("", "for wide and for tall matrices", {"path": k.call("costs")}, feeds)


@recipes.of("BifurcationDetector", domain=MICROSOFT, neighbours=False)
def _bifurcate(k: Target) -> Iterator[Form]:
    nodes = {
        "tokens, at": k.call("source", "current", "start", "predicted"),
        "same, found": k.call("source", "current", "start"),
    }
    feeds = [
        {"source": [1, 5, 3, 4, 5, 6], "current": [2, 1], "start": [1], "predicted": predicted}
        for predicted in ([5, 3, 4, 9, 9, 9], [8, 3, 4, 5, 6, 2])
    ]
    yield Form("", "where the prediction departs late and at once", nodes, feeds)


@recipes.of("WordConvEmbedding", by="T1", domain=MICROSOFT)
def _embed_words(k: Target) -> Iterator[Form]:
    constants = {"filters": floats(4, 1, 2, 3, low=-0.5, high=0.5), "bias": floats(4), "characters": floats(6, 3)}
    feeds = [{"words": np.array([[1, 2, 3, 4, 5], [4, 2, 1, 0, 0], [3, 0, 0, 0, 0]], np.int32)}]
    yield Form(
        "", "for long and short words", {"y": k.call("words", "filters", "bias", "characters")}, feeds, constants
    )
