"""ONNX Runtime, from 1.15 on."""

from .. import Capabilities

CPU_PROVIDER = "CPUExecutionProvider"


def capabilities(provider: str) -> Capabilities:
    return Capabilities(levels=True, fallback=provider != CPU_PROVIDER, forking=provider == CPU_PROVIDER)
