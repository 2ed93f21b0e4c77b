"""What a pull request touches, as far as its title tells."""

import re
from collections.abc import Iterator

from epgate.results.picks import Touches
from epgate.triage.picks.names import MACHINES, PROVIDERS, Names, of_mlas, with_any

_LONGEST_NAME = 5  # in words
_PLAIN_WORDS = re.compile(
    "add|and|cast|clip|compress|constant|crop|expand|identity|if|inverse|less|log|loop|max|min|not|optional|or|pad"
    "|range|round|sampling|scale|scan|shape|sign|size|split|sum|tokenizer|unique|where",
    re.IGNORECASE,
)
"""Ops that a title may hold as English."""
_SHORT_FOR = {
    "GroupQueryAttention": r"gqa",
    "MultiHeadAttention": r"mha",
    "NonMaxSuppression": r"nms",
    "LayerNormalization": r"(?<!skip.)layer.?norm(?!.?fusion)",
    "SkipLayerNormalization": r"skip.?layer.?norm(?!.?fusion)",
    "EmbedLayerNormalization": r"embed.?layer.?norm(?!.?fusion)",
    "RMSNormalization": r"rms.?norm",
    "BatchNormalization": r"batch.?norm",
    "InstanceNormalization": r"instance.?norm",
    "RotaryEmbedding": r"rope|rotary",
    "DequantizeLinear": r"dq|qdq",
    "QuantizeLinear": r"qdq",
    "TreeEnsembleRegressor": r"tree.?ensembles?",
    "TreeEnsembleClassifier": r"tree.?ensembles?",
    "MatMulNBits": r"lut.?gemm|[qs]+nbit.?gemm",
}
_OUTSIDE = {
    "CI": r"ci|pipelines?|workflows?|github actions?|agent pools?|lint\w*",
    "packaging": r"packag\w+|nuget|wheels?|maven|cocoapods|signing|(?:bump|update) (?:\w+ )?version|version bump",
    "build files": r"builds?|cmake|compil(?:er|ation)|warnings?|vcpkg|linker",
    "tests": r"tests?|\w*tester|flaky",
    "docs": r"docs?|documentation|readme|typos?|comments",
    "language bindings": r"c#|csharp|\.net|dll.?import\w*|java|jni|npm|node\.?js|react.?native|objective.?c|rust",
    "Python tools": r"quantizer|(?:quantization|transformers?|python) tools?|scripts?",
}
_ABOUT_AN_OP = {"tests", "docs", "Python tools"}
"""What may name an op, and not change it."""
_BESIDES = re.compile(r"(?:\b(?:and|with|by)\b|[+&,]) *(?:\w+ ){0,3}(?:tests?|docs?|warnings?)\b", re.IGNORECASE)
_A_FAULT = re.compile(
    r"crash|segfault|overflow|bounds|after.free|leak|\brace\b|deadlock|null|wrong|incorrect|accuracy|\bperf|speed",
    re.IGNORECASE,
)
"""A title with one of these is taken to be about the runtime, whatever else it says."""
_SHARED = {
    "the interface of providers": r"plugin.?eps?|ep.?(?:abi|api|plugins?|context)|ort.?ep\w*",
    "the loading of models": r"external.?data|initializers?|sparse.?tensor\w*|model load\w*|lora|adapters?",
    "the session": r"sessions?|c.?api|allocators?|arena|thread.?pools?|telemetry|logg\w+|device.?discovery|cpu.?info",
    "the Python binding": r"python|pybind\w*|refcounts?",
    "dependencies": r"(?:bump|up(?:date|grade))\w* (?:\w+ )?(?:dependenc\w+|protobuf|onnx|eigen|abseil|flatbuffers)",
    "shape inference": r"shape.?inference",
}


def touched_by_title(title: str, names: Names) -> Touches:
    """`Fix Gather and add a test` changes Gather, and `Add a test of Gather` does not."""
    phrases = list(_phrases(title))
    optimizers = names.optimizers_like(phrase for phrase, _ in phrases)
    ops = {*names.ops_like(phrase for phrase, is_a_name in phrases if is_a_name), *with_any(_SHORT_FOR, title)}
    ops -= {
        op
        for op in ops
        if any(op != other and op.lower() in other.lower() and _once(op, title) for other in (*ops, *optimizers))
    }
    lanes = with_any(PROVIDERS, title)
    lanes += with_any({"cpu": "cpu"}, title) if lanes else ()
    found = Touches(tuple(sorted(ops)), optimizers, lanes, with_any(MACHINES, title), source="title")
    shared = with_any(_SHARED, title)
    is_of_the_runtime = _A_FAULT.search(title) or "dependencies" in shared
    outside = () if is_of_the_runtime else with_any(_OUTSIDE, _BESIDES.sub("", title))
    if outside and not ((ops or optimizers) and _ABOUT_AN_OP.isdisjoint(outside)):
        return Touches(outside=outside, source="title")
    if found.ops or found.optimizers:
        return found
    if re.search(r"\b(?:mlas|kleidi(?:ai)?)\b", title, re.IGNORECASE):
        return found | of_mlas(title)
    return found if found.lanes else found | Touches(shared=shared)


def _phrases(title: str) -> Iterator[tuple[str, bool]]:
    """Each run of words, and whether it is written as a name is. `Add` and `If` also begin sentences."""
    words = list(re.finditer(r"[A-Za-z]\w*", title))
    is_title_case = sum(word[0].istitle() for word in words) > max(3, len(words) * 0.6)
    for at, word in enumerate(words):
        text, before, after = word[0], title[: word.start()], title[word.end() :]
        begins = re.search(r"(?:^|[\]:.;-]\s)\W*$|^\W*$", before) is not None
        is_marked = before.endswith("`") or re.match(r"\W*(?:op(?:erator)?s?|kernels?)\b", after, re.IGNORECASE)
        is_plain = _PLAIN_WORDS.fullmatch(text) and (begins or is_title_case or not text.istitle())
        yield text, bool(is_marked or not is_plain)
        if len(humps := re.findall(r"[A-Z][a-z]+", text)) > 2:  # a function that is named after its op
            yield from ((head, True) for head in (humps[0], "".join(humps[:2])) if text.startswith(head))
        for last in words[at + 1 : at + _LONGEST_NAME]:
            yield title[word.start() : last.end()], True


def _once(name: str, title: str) -> bool:
    return title.lower().count(name.lower()) == 1
