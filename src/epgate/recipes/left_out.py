"""The ops that have a CPU kernel and no table, each with its reason."""

_RANDOM = "Its result is random."
_COPIES = "ORT puts it between two providers, and no model has it."
_BLOCKED = "Its layout depends on the CPU, so only the optimizer writes it. Other cases make that happen."
_UNDESCRIBED = "Its schema does not say enough to compute it, so a reference would be a copy of ORT's kernel."
_UNWRITTEN = "No reference is written yet."

LEFT_OUT = {
    **dict.fromkeys(("Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"), _RANDOM),
    **dict.fromkeys(("MemcpyFromHost", "MemcpyToHost"), _COPIES),
    "com.microsoft.nchwc.*": _BLOCKED,
    "com.microsoft.MatMulFpQ4": _UNDESCRIBED,
    "com.microsoft.MaxpoolWithMask": _UNDESCRIBED,
    "com.microsoft.GatherPacked": "Its formats are defined outside its schema. " + _UNWRITTEN,
    "com.microsoft.SparseToDenseMatMul": "It takes a sparse tensor as an input, which a case cannot feed.",
    **{
        f"com.microsoft.{op}": _UNWRITTEN
        for op in ("AttnLSTM", "GatedDeltaNet", "SparseAttention", "VarlenNGramHashMapping")
    },
}

IN_OTHER_FAMILIES = (
    "ConvInteger",
    "MatMulInteger",
    "DynamicQuantizeMatMul",
    "MatMulIntegerToFloat",
    "WhisperBeamSearch",
)
"""The families `dql` and `patch` have these, in each of their types."""
