"""The onnx-mlir compiler, which has one way to run a model."""

from .. import Capabilities


def capabilities(provider: str, api: str) -> Capabilities:
    return Capabilities()
