"""The published models, and the forms in which each becomes a case."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import onnx

from epgate.adding.published import networks
from epgate.cases.metadata import Rewrite
from epgate.common.vocabulary import Level
from epgate.tensors.values import Array

_FUSED = (Level.EXTENDED, Level.ALL)
_FORMS = {
    "float16": "in float16",
    "int8": "dynamically quantized",
    "qdq": "statically quantized, as QDQ",
    "qoperator": "statically quantized, with integer ops",
    "4-bit": "with weights of 4 bits",
}


@dataclass(frozen=True)
class Published:
    name: str
    what: str
    repository: str
    file: str
    sha256: str
    graph: Callable[[Mapping[str, Array]], onnx.ModelProto] | None = None
    """For a file of weights alone."""
    form: str = ""
    """What ORT's tools are to make of it."""
    feeds: Sequence[Mapping[str, Array]] = ()
    """With none, the inputs are generated."""
    about: tuple[str, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()

    def in_forms(self, *forms: str) -> list["Published"]:
        plain = replace(self, about=(), rewrites=())
        return [replace(plain, name=f"{self.name}-{f}", what=f"{self.what}, {_FORMS[f]},", form=f) for f in forms]


def _sentences(*batch: Sequence[int]) -> dict[str, Array]:
    ids = np.array(batch, np.int64)
    return {"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64), "token_type_ids": 0 * ids}


# In BERT's vocabulary: "the gate is green ." alone, and then in a padded batch with "a patch broke it".
_GREEN, _BROKE = [101, 1996, 4796, 2003, 2665, 1012, 102], [101, 1037, 8983, 3631, 2009, 102, 0]

_MINILM = Published(
    "minilm",
    "A six-layer sentence encoder",
    "Xenova/all-MiniLM-L6-v2",
    "onnx/model.onnx",
    "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    feeds=(_sentences(_GREEN), _sentences(_BROKE, _GREEN)),
    about=("Erf", "MatMul"),
    rewrites=(Rewrite(_FUSED, {"Erf": 0, "Gelu|BiasGelu": 6}),),
)
_DISTILGPT2 = Published(
    "distilgpt2",
    "A six-layer decoder with a cache",
    "distilbert/distilgpt2",
    "model.safetensors",
    "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
    networks.gpt2,
)
_RESNET = Published(
    "resnet18",
    "An 18-layer image classifier",
    "timm/resnet18.a1_in1k",
    "model.safetensors",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    networks.resnet,
)
_KOKORO = Published(
    "kokoro",
    "A speech synthesizer",
    "onnx-community/Kokoro-82M-v1.0-ONNX",
    "onnx/model.onnx",
    "8fbea51ea711f2af382e88c833d9e288c6dc82ce5e98421ea61c058ce21a34cb",
)

PUBLISHED = (
    _MINILM,
    replace(
        _MINILM,
        name="minilm-quantized",
        what="A six-layer sentence encoder, dynamically quantized,",
        file="onnx/model_quantized.onnx",
        sha256="afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        about=("DynamicQuantizeLinear", "MatMulInteger"),
        rewrites=(Rewrite(_FUSED, {"Erf": 0, "MatMulInteger": 0}),),
    ),
    *_MINILM.in_forms("float16", "qdq", "4-bit"),
    _DISTILGPT2,
    *_DISTILGPT2.in_forms("float16", "int8", "qdq", "4-bit"),
    _RESNET,
    *_RESNET.in_forms("float16", "int8", "qdq", "qoperator"),
    _KOKORO,
    replace(
        _KOKORO,
        name="kokoro-quantized",
        what="A speech synthesizer, dynamically quantized,",
        file="onnx/model_quantized.onnx",
        sha256="fbae9257e1e05ffc727e951ef9b9c98418e6d79f1c9b6b13bd59f5c9028a1478",
    ),
    Published(
        "piper",
        "A speech synthesizer whose noise is switched off",
        "rhasspy/piper-voices",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
        "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    ),
)
