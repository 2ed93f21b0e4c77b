"""What people really export: decoders, noise, ops beyond ONNX, and weights in other files."""

from pathlib import Path

import numpy as np
import onnx

from epgate.cases.case import CaseFolder
from epgate.cases.digest import digest_of
from epgate.cases.read import read_case
from epgate.recipes.families.models.networks import FROZEN
from support import user_cases
from support.command import epgate


def added(graph, *options):
    onnx.save(user_cases.model(graph), "model.onnx")
    return epgate("add", "model.onnx", "--out", "case", *options)


def case_in(folder="case"):
    return read_case(CaseFolder(folder, Path(folder)))


def test_the_steps_of_a_decoder_feed_each_other():
    done = epgate("add", FROZEN / "cached.onnx", "--out", "case")
    assert (done.code, "Warning" in done.text) == (0, False), done.text
    prompt, first, second = case_in().data_sets
    assert [each.inputs["attention_mask"].shape[1] for each in (prompt, first, second)] == [8, 9, 10]
    assert [each.inputs["position_ids"].tolist() for each in (first, second)] == [[[8]], [[9]]]
    assert prompt.inputs["past_key_values.0.key"].size == 0
    assert np.array_equal(second.inputs["past_key_values.0.value"], first.goldens["present.0.value"])


def test_noise_that_an_input_scales_is_switched_off_and_any_other_is_refused():
    graph = """g (float[4] x, float[3] scales) => (float[4] y) <int64 second = {1}, int64 third = {2}> {
        noise = RandomNormalLike <seed = 1.0> (x)  share = Gather(scales, second)  scaled = Mul(noise, share)
        gain = Gather(scales, third)  noisy = Add(x, scaled)  y = Mul(noisy, gain) }"""
    refused = added(graph, "--value", "scales=1")
    assert (refused.code, "draws random numbers (RandomNormalLike)" in refused.stderr) == (2, True)
    assert added(graph).code == 0
    assert case_in().data_sets[0].inputs["scales"].tolist() == [1, 0, 1]


def test_a_length_is_that_of_the_input_beside_it():
    graph = """g (float[batch, 5] style, float[batch, phonemes] input, int64[batch] input_lengths) => (float[?, ?] y) {
        length = Cast <to = 1> (input_lengths)  y = Div(input, length) }"""
    assert added(graph, "--dim", "phonemes=11").code == 0
    assert case_in().data_sets[0].inputs["input_lengths"].tolist() == [11]


def test_an_op_that_only_ort_has_in_the_default_domain_is_not_called_invalid():
    graph = "g (float[2,4] x, float[3] scale) => (float[2,4] y) { y = SimplifiedLayerNormalization(x, scale) }"
    assert "invalid" not in added(graph).stderr
    assert added(graph.replace("[3]", "[4]")).code == 0


def test_a_stated_atol_keeps_the_tight_rtol():
    assert added(user_cases.SUB, "--atol", "0.001").code == 0
    assert (case_in().metadata.rtol, case_in().metadata.atol) == (1e-4, 0.001)


def test_the_timeout_bounds_the_reference():
    graph = """g (float[2] x) => (float[2] y) <int64 often = {1000000000}, bool go = {1}> {
        y = Loop(often, go, x) <body = b (int64 i, bool on, float[2] v) => (bool still, float[2] w) {
            still = Identity(on)  w = Neg(v) }> }"""
    done = added(graph, "--timeout", "0.5")
    assert (done.code, "did not finish a data set within 0.5 s" in done.stderr) == (2, True)
    assert [path.name for path in Path().iterdir() if "case" in path.name] == []


def test_the_digest_covers_external_weights():
    weights = user_cases.with_external_weights(Path("case")) / "weights.bin"
    before, content = digest_of(case_in()), bytearray(weights.read_bytes())
    content[0] ^= 1
    weights.write_bytes(content + b"\0")
    assert digest_of(case_in()) != before
