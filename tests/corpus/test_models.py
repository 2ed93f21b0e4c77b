"""Whole networks: the frozen ones, and the published ones."""

import dataclasses
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from huggingface_hub import errors

from epgate.adding.published.catalog import PUBLISHED
from epgate.adding.published.download import add_published
from epgate.common.errors import EpgateError
from epgate.recipes.build_case import build_case
from epgate.recipes.catalog import recipes_of
from epgate.recipes.families.models.forms import SEEDS_CLEAR_OF_TIES
from epgate.recipes.families.models.networks import FROZEN, frozen_model
from support.command import epgate, judged


def test_a_frozen_model_that_has_changed_is_refused():
    Path("decoder.onnx").write_bytes((FROZEN / "decoder.onnx").read_bytes() + b" ")
    with pytest.raises(EpgateError, match=r"decoder\.onnx: does not have the hash"):
        frozen_model(Path("decoder.onnx"))


@pytest.mark.parametrize("weights", ["uint8", "per-channel"])
def test_the_quantized_blocks_keep_clear_of_rounding_ties(weights):
    trace = []
    build_case(recipes_of("models")[f"models/transformer-quantized-{weights}"], trace)
    quantized = [step for step in trace if step.op.name == "DynamicQuantizeLinear"]
    assert quantized
    for step in quantized:
        steps = step.call.inputs[0].astype(np.float64) / step.outputs[1]
        assert np.abs(steps % 1 - 0.5).min() > 5e-3


@pytest.mark.parametrize("name", SEEDS_CLEAR_OF_TIES)
def test_the_other_quantized_networks_keep_clear_of_ties_too(name, monkeypatch):
    rounded, rint = [], np.rint
    monkeypatch.setattr(np, "rint", lambda values: rounded.append(np.ravel(values)) or rint(values))
    build_case(recipes_of("models")[f"models/{name}"])
    assert np.abs(np.concatenate(rounded) % 1 - 0.5).min() > 1e-3


def test_the_published_models_pass_and_are_checked_by_hash():
    fetched = epgate("corpus", "download", "minilm-quantized", "--out", "published")
    if "cannot be downloaded" in fetched.stderr:
        pytest.skip(fetched.stderr)
    done = judged("run", "published", "--level", "all", "--quick")
    assert (done.code, done.outcomes()) == (0, ["pass"] * 2)
    with pytest.raises(EpgateError, match="its SHA-256 is"):
        add_published(dataclasses.replace(PUBLISHED[1], sha256="0"), Path("other"), print, None)


@pytest.mark.parametrize(
    ("raised", "expected", "words"),
    [
        (errors.LocalEntryNotFoundError("no connection"), EpgateError, "cannot be downloaded: no connection"),
        (errors.HTTPError("cut off"), EpgateError, "cannot be downloaded: cut off"),
        (errors.RemoteEntryNotFoundError("404", response=Mock(headers={})), EpgateError, "is not on the Hub"),
        (TypeError("unexpected keyword"), TypeError, "unexpected keyword"),
    ],
)
def test_only_a_failure_of_the_network_is_called_one(monkeypatch, raised, expected, words):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", Mock(side_effect=raised))
    with pytest.raises(expected, match=words):
        add_published(PUBLISHED[0], Path("out"), print, None)
