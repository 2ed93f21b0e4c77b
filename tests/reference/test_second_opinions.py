"""Each op of ours that ONNX lacks, against a graph of ONNX's stock ops or a plain loop, on the calls of its table."""

import importlib
import itertools
import math
from functools import cache

import numpy as np
import onnx
import pytest

from epgate.recipes.build_case import build_case
from epgate.reference.evaluator import own_ops
from epgate.reference.registry import MICROSOFT, ML
from support.command import ROOT
from support.decompositions import DECOMPOSITIONS


@cache
def tables():
    files = sorted((ROOT / "src/epgate/recipes/grids/kernels").glob("[!_]*.py"))
    return [importlib.import_module(f"epgate.recipes.grids.kernels.{file.stem}").recipes for file in files]


def calls_of(domain, name, forms=4):
    cases = (case for table in tables() for case in table.cases_of(domain or "ai.onnx", name))
    for case in itertools.islice((case for case in cases if " Here " not in case.metadata.purpose), forms):
        trace = []
        build_case(case, trace)
        yield from (each for each in trace if (each.op.domain, each.op.name) == (domain, name))


@pytest.mark.parametrize(("domain", "name"), DECOMPOSITIONS, ids=[name for _, name in DECOMPOSITIONS])
def test_an_op_gives_what_its_decomposition_does(domain, name):
    compared = 0
    for traced in calls_of(domain, name):
        inputs = [x.astype(np.float64) if x is not None and "float" in x.dtype.name else x for x in traced.call.inputs]
        theirs = DECOMPOSITIONS[domain, name](*inputs, **traced.call.attributes)
        for ours, other in zip(traced.outputs, theirs if isinstance(theirs, tuple) else (theirs,), strict=False):
            bound = (2e-2 if ours.itemsize == 2 else 2e-5) if "float" in ours.dtype.name else 0
            ties = name == "QLinearAveragePool"  # a mean that lies between two levels may go either way
            if ours.dtype == object:
                assert ours.tolist() == other.tolist()
            else:
                assert ours.shape == np.shape(other)
                np.testing.assert_allclose(ours.astype(np.float64), np.asarray(other, np.float64), bound, bound + ties)
            compared += ours.size
    assert compared


def call(domain, name, *inputs, **attributes):
    return own_ops()[domain, name].function(*map(np.asarray, inputs), **attributes)


BY_HAND = {}


def by_hand(*names):
    def register(test):
        BY_HAND.update(dict.fromkeys(names, test))
        return test

    return register


@by_hand("MurmurHash3")
def test_murmur_gives_the_published_vectors():
    words = np.array(["", "test", "Hello, world!", "The quick brown fox jumps over the lazy dog"], object)
    assert call(MICROSOFT, "MurmurHash3", words).tolist() == [0, 0xBA6BD213, 0xC0363E43, 0x2E4FF723]
    assert call(MICROSOFT, "MurmurHash3", words[:1], seed=1).tolist() == [0x514E28B7]
    assert call(MICROSOFT, "MurmurHash3", np.int32([0]), positive=0).tolist() == [0x2362F9DE]


@by_hand("Tokenizer")
def test_tokens_are_marked_and_padded():
    x = np.array(["a bc  def", "gh"], object)
    y = call(MICROSOFT, "Tokenizer", x, mark=1, mincharnum=2, pad_value="#", separators=[" "])
    assert y.tolist() == [["\x02", "bc", "def", "\x03"], ["\x02", "gh", "\x03", "#"]]
    assert call(MICROSOFT, "Tokenizer", x[1:], mark=0, mincharnum=1, pad_value="", separators=[""]).tolist() == [
        ["g", "h"]
    ]


@by_hand("NGramRepeatBlock", "NGramHashMapping")
def test_ngrams():
    y = call(MICROSOFT, "NGramRepeatBlock", [[1, 2, 0, 1]], np.zeros((1, 3)), ngram_size=2)
    assert y.tolist() == [[0, 0, -np.inf]]
    hashes, kept = call(
        MICROSOFT, "NGramHashMapping", [[3, 1]], [2, 5], [7], max_ngram_size=2, n_head_per_ngram=1, pad_id=1
    )
    assert (hashes.tolist(), kept.tolist()) == ([[[(6 ^ 5) % 7], [(2 ^ 15) % 7]]], [[1]])


@by_hand("DynamicTimeWarping", "BifurcationDetector")
def test_alignments():
    path = call(MICROSOFT, "DynamicTimeWarping", [[1.0, 1, 9], [9, 9, 1], [9, 9, 1]])
    assert path.tolist() == [[0, 0, 1, 2], [0, 1, 2, 2]]
    tokens, after = call(MICROSOFT, "BifurcationDetector", [7, 8, 9, 4], [2], [0], [7, 9, 9, 4, 1])
    assert (tokens.tolist(), after.tolist()) == ([2, 7, 9], [3])


@by_hand("MaxRoiPool", "CropAndResize")
def test_regions():
    x = np.arange(12, dtype=np.float32).reshape(1, 1, 3, 4)
    assert call("", "MaxRoiPool", x, [[0.0, 1, 0, 3, 1]], pooled_shape=[1, 2]).tolist() == [[[[6, 7]]]]
    y = call(MICROSOFT, "CropAndResize", x, [[0.25, 0.5, 1.5, 1]], [0], [2, 2], extrapolation_value=-1)
    assert y.tolist() == [[[[3.5, 5], [-1, -1]]]]


@by_hand("CategoryMapper", "CastMap", "ZipMap", "DictVectorizer")
def test_maps():
    ops = {name: own_ops()[ML, name].function for name in ("CastMap", "DictVectorizer")}
    table = {"cats_int64s": [4, 2], "cats_strings": ["x", "y"]}
    assert call(ML, "CategoryMapper", [2, 3], **table).tolist() == ["y", "_Unused"]
    assert call(ML, "CategoryMapper", np.array(["x", "z"], object), **table).tolist() == [4, -1]
    assert ops["CastMap"]({2: 1.5, 0: 4.0}, map_form="SPARSE", max_map=4).tolist() == [[4, 0, 1.5, 0]]
    assert ops["DictVectorizer"]({"b": 2.0}, string_vocabulary=["a", "b"]).tolist() == [[0, 2]]
    assert call(ML, "ZipMap", [[0.25, 0.75]], classlabels_int64s=[9, 3]) == [{9: 0.25, 3: 0.75}]


@by_hand("MoEGroupRouter")
def test_the_router_passes_over_the_best_expert_if_its_group_is_the_weaker():
    logits = np.float32([[3, -9, 1, 2]])
    y = call(MICROSOFT, "MoEGroupRouter", logits, np.zeros(4), top_k=1, n_group=2, router_sentinel=-64)
    np.testing.assert_allclose(y, [[-64, -64, -64, -math.log1p(math.exp(-2))]], 1e-6)


@by_hand("Optional", "OptionalHasElement")
def test_an_optional_has_what_it_was_given():
    make, has = (own_ops()["", name].function for name in ("Optional", "OptionalHasElement"))
    assert [bool(has(*make(*given))) for given in ((), (np.zeros(0),), ([],))] == [False, True, True]


class Bigrams:
    """A decoder without layers: the next token's odds depend on the last token alone."""

    input_names, input_types = ("ids", "positions", "mask"), (None,) * 3
    ODDS = np.array([[1, 1, 1, 1], [0.01, 0.04, 0.5, 0.45], [0.01, 0.3, 0.35, 0.34], [0.01, 0.97, 0.01, 0.01]])

    def run(self, _, feed):
        return [np.log(self.ODDS[feed["ids"]])]


@by_hand("GreedySearch", "Sampling", "BeamSearch")
def test_a_beam_finds_what_a_greedy_search_misses():
    stated = {"decoder": Bigrams(), "eos_token_id": 0, "pad_token_id": 0}
    assert call(MICROSOFT, "GreedySearch", [[1]], 3, **stated).tolist() == [[1, 2, 2]]
    assert call(MICROSOFT, "Sampling", [[1]], 4, no_repeat_ngram_size=2, **stated).tolist() == [[1, 2, 2, 3]]
    assert call(MICROSOFT, "BeamSearch", [[1]], 3, 3, 2, 2, **stated).tolist() == [[[1, 3, 1], [1, 2, 2]]]


@by_hand("WhisperBeamSearch")
def test_whisper_takes_its_first_token_from_the_encoder_and_the_rest_from_the_decoder():
    class Graph:
        def __init__(self, names, more):
            self.input_names, self.run = names, lambda _, feed: [np.log(Bigrams.ODDS[feed["ids"]]), *more]

    graphs = {"encoder": Graph(("features", "ids"), [None]), "decoder": Graph(("ids",), [])}
    y = call(MICROSOFT, "WhisperBeamSearch", [[0.0]], 4, 1, 1, 1, decoder_start_token_id=3, eos_token_id=0, **graphs)
    assert y.tolist() == [[[3, 1, 2, 2]]]


def test_coupled_probabilities_are_those_that_gave_the_pairs():
    from epgate.reference.ops.classical import _coupled

    p = np.array([0.5, 0.3, 0.2])
    np.testing.assert_allclose(_coupled(np.array([p[i] / (p[i] + p[j]) for i, j in ((0, 1), (0, 2), (1, 2))]), 3), p)


def test_scan_gives_what_the_stock_op_does_where_that_can():
    from epgate.reference.evaluator import Reference

    text = """<ir_version: 8, opset_import: ["": 16]> g (float[2] a, float[3,2] x) => (float[2] y, float[3,2] z) {
        y, z = Scan(a, x) <num_scan_inputs = 1, body = b (float[2] s, float[2] r) => (float[2] t, float[2] o) {
            t = Add(s, r)  o = Mul(s, r) }> }"""
    model, feed = onnx.parser.parse_model(text), {"a": np.float32([1, 2]), "x": np.float32([[1, 2], [3, 4], [5, 6]])}
    theirs = onnx.reference.ReferenceEvaluator(model).run(None, feed)
    assert [value.tolist() for value in Reference(model).outputs(feed).values()] == [value.tolist() for value in theirs]


def test_every_op_of_ours_has_a_second_opinion():
    """`corpus verify` holds a standard op against the stock one. The older contrib ops have files of their own here."""
    elsewhere = " ".join(file.read_text() for file in (ROOT / "tests/reference").glob("test_*_ops.py"))
    standard = {op.function for (domain, name), op in own_ops().items() if not domain and onnx.defs.has(name)}
    lacking = [
        name
        for (domain, name), op in own_ops().items()
        if (domain, name) not in DECOMPOSITIONS and name not in BY_HAND
        if not onnx.defs.has(name, domain) or any(each.reason == "ONNX has no stock op." for each in op.dissents)
        if not (domain and op.function in standard)
        if name not in elsewhere and op.function.__name__ not in elsewhere
    ]
    assert not lacking
