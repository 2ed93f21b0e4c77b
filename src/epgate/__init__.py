"""A regression gate and reference-model corpus for ONNX Runtime and its execution providers."""

__version__ = "0.1.0"
