"""The names by which ONNX Runtime's optimizers and rewrite rules are switched off."""

import re

from epgate.common.versions import in_range

RULE_SETS = ("Level1_RuleBasedTransformer", "Level2_RuleBasedTransformer")
"""Each runs many rules, and is the only one of them that the log names."""

RULES = {
    "EliminateIdentity": "Identity",
    "EliminateSlice": "Slice",
    "UnsqueezeElimination": "Unsqueeze",
    "EliminateDropout": "Dropout",
    "ExpandElimination": "Expand",
    "CastElimination": "Cast",
    "CastChainElimination": "Cast",
    "PreShapeNodeElimination": "Shape",
    "NoopElimination": "Add Sub Mul Div",
    "DivMulFusion": "Div",
    "FuseReluClip": "Clip",
    "GemmSumFusion": "Sum",
    "GemmTransposeFusion": "Transpose",
    "NotWhereFusion": "Where",
    "ConvAddFusion": "Conv",
    "ConvMulFusion": "Conv",
    "ConvBNFusion": "Conv",
    "Pad_Fusion": "Pad",
    "MatMul_BatchNormalization_Fusion": "BatchNormalization",
    "LabelEncoderFusion": "LabelEncoder",
    "ClipQuantRewrite": "Clip",
    "ReluQuantRewrite": "Relu",
}
"""Each rule, and the ops of which a model needs one for the rule to change it."""

PREPARERS = (
    *("EliminateIdentity", "ConstantSharing", "CommonSubexpressionElimination", "ConstantFolding"),
    "FuseFp16InitializerToFp32NodeTransformer",
)
"""They clear the way for others, and so are the last to be suspected."""

# Before 1.17 the log has no names. A release ignores a name that it does not know.
_UNLOGGED = (
    *("DoubleQDQPairsRemover", "ConstantSharing", "CommonSubexpressionElimination", "ConstantFolding"),
    *("MatMulAddFusion", "ReshapeFusion", "FreeDimensionOverrideTransformer", "QDQPropagationTransformer"),
    *("EnsureUniqueDQForNodeUnit", "TransposeOptimizer", "QDQS8ToU8Transformer", "QDQSelectorActionTransformer"),
    *("GemmActivationFusion", "MatMulIntegerToFloatFusion", "DynamicQuantizeMatMulFusion", "ConvActivationFusion"),
    *("GeluFusion", "LayerNormFusion", "SimplifiedLayerNormFusion", "AttentionFusion", "EmbedLayerNormFusion"),
    *("GatherToSplitFusion", "GatherToSliceFusion", "MatmulTransposeFusion", "BiasGeluFusion", "SkipLayerNormFusion"),
    *("FastGeluFusion", "QuickGeluFusion", "BiasSoftmaxFusion", "BiasDropoutFusion", "MatMulScaleFusion"),
    *("MatMulActivationFusion", "Avx2WeightS8ToU8Transformer", "QDQFinalCleanupTransformer", "NchwcTransformer"),
    *("NhwcTransformer", "ConvAddActivationFusion"),
)
_LOGGED = re.compile(r"GraphTransformer (\S+) modified: (\d)")


def optimizers_in(log: str) -> list[str]:
    """Every optimizer and rule of the build that wrote this log, in the order in which they run."""
    return list(dict.fromkeys([*RULE_SETS, *RULES, *([name for name, _ in _LOGGED.findall(log)] or _UNLOGGED)]))


def logs_names(version: str) -> bool:
    return in_range(version, ">=1.17")


def fired_in(log: str) -> list[str]:
    """The optimizers that changed the graph."""
    return list(dict.fromkeys(name for name, modified in _LOGGED.findall(log) if modified != "0"))
