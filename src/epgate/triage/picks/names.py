"""The names of ops, optimizers and providers, as ORT's source and the titles of its pull requests spell them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from epgate.cases.index import read_index
from epgate.common import bundled
from epgate.results.picks import Touches
from epgate.results.schema import BuildRecord
from epgate.runtime.kernels import by_op, pinned_kernels
from epgate.runtime.ops import released_ops

PROVIDERS = {
    "cuda": r"cuda|cudnn|cublas|cutlass|nccl|flash.?attention",
    "tensorrt-rtx": r"nv.?tensorrt.?rtx|tensorrt.?rtx|trt.?rtx|nv.?ep",
    "tensorrt": r"(?<!nv.)(?<!nv)(?:tensorrt|trt)(?!.?rtx)",
    "openvino": r"openvino|ovep",
    "dnnl": r"dnnl|onednn",
    "webgpu": r"webgpu|wgsl|dawn",
    "dml": r"dml|directml",
    "web": r"web|wasm\w*|webassembly|jsep|webnn",
    **{name: name for name in ("xnnpack", "qnn", "coreml", "nnapi", "rocm", "migraphx", "vitisai", "cann", "acl")},
    **{name: name for name in ("armnn", "snpe", "vsinpu", "rknpu", "azure")},
}
"""By the name of its lane, whether or not epgate has that lane."""

MACHINES = {
    "x86_64": r"x64|x86(?:.64)?|amd64|avx\w*|amx|sse\d*",
    "aarch64": r"arm(?:64|v8|v9)?|aarch64|neon|sve|sme2?|kleidi(?:ai)?|kai",
    "riscv64": r"risc.?v(?:64)?|rvv",
    "ppc64le": r"power(?:pc|\d+)|ppc(?:64(?:le)?)?|vsx|aix",
    "s390x": r"s390x?",
    "loongarch64": r"loongarch(?:64)?|la?sx",
    "Linux": r"linux",
    "Windows": r"windows|win32|winml|msvc",
    "Darwin": r"macos|osx|ios|apple",
}

_MLAS = {
    r"nbit|q4|q8|lut|blockwise": "MatMulNBits QMoE",
    r"qgemm|u8[su]8|s8[su]8|symqgemm": "MatMulInteger QLinearMatMul QGemm MatMulIntegerToFloat DynamicQuantizeMatMul "
    "ConvInteger QLinearConv",
    r"(?<![qt])gemm": "MatMul Gemm FusedMatMul FusedGemm",
    r"convsym|qdwconv": "QLinearConv",
    r"conv(?!sym|ert)|nchwc|reorder": "Conv FusedConv ConvTranspose",
    r"pool|nchwc": "MaxPool AveragePool GlobalAveragePool GlobalMaxPool",
    r"qlgavgpool": "QLinearGlobalAveragePool",
    r"ql(?:add|mul)": "QLinearAdd QLinearMul",
    r"quantize": "QuantizeLinear DequantizeLinear DynamicQuantizeLinear",
    r"softmax|compute": "Softmax LogSoftmax",
    r"(?<![a-z])erf|gelu": "Erf Gelu BiasGelu FastGelu",
    r"tanh": "Tanh",
    r"logistic|silu": "Sigmoid QuickGelu",
    r"activat": "FusedConv",
    r"transpose": "Transpose",
    r"cast|cvtfp16|convert": "Cast",
    r"rotary|rope": "RotaryEmbedding GroupQueryAttention",
    r"flashattn": "MultiHeadAttention",
    r"layernorm": "LayerNormalization",
}


def with_any(patterns: dict[str, str], text: str) -> tuple[str, ...]:
    """The keys whose pattern is a word of the text. An underscore parts words."""
    return tuple(
        key for key, words in patterns.items() if re.search(rf"(?<![a-z0-9])(?:{words})(?![a-z0-9])", text.lower())
    )


def of_mlas(text: str) -> Touches:
    """The ops that a routine of MLAS serves, by the words of its name."""
    ops = {op for words, names in _MLAS.items() if re.search(words, text.lower()) for op in names.split()}
    return Touches(ops=tuple(sorted(ops)), shared=() if ops else ("MLAS",))


def folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


@dataclass(frozen=True)
class Names:
    ops: frozenset[str]
    optimizers: frozenset[str]

    @classmethod
    def of(cls, builds: Sequence[BuildRecord]) -> Self:
        """Those of the pinned release, and any that these builds add."""
        kernels = (*pinned_kernels(), *(name for build in builds for name in by_op(build.kernels)))
        optimizers = (*read_index(bundled.CORPUS).optimizers, *(name for build in builds for name in build.optimizers))
        return cls(frozenset((*released_ops(), *(op for _, op in kernels))), frozenset(optimizers))

    def ops_like(self, words: Iterable[str]) -> tuple[str, ...]:
        wanted = set(map(folded, words))
        return tuple(sorted(op for op in self.ops if folded(op) in wanted))

    def optimizers_like(self, words: Iterable[str]) -> tuple[str, ...]:
        """`gelu_fusion` is each of `GeluFusionL1` and `GeluFusionL2`, and `nchwc` is `NchwcTransformer`."""
        wanted = set(map(folded, words))
        return tuple(
            sorted(n for n in self.optimizers if wanted & {folded(n), folded(re.sub(r"(L\d|Transformer)$", "", n))})
        )
