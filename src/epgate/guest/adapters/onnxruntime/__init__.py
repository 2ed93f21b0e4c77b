"""ONNX Runtime, from 1.15 on."""

from .. import Capabilities

CPU_PROVIDER = "CPUExecutionProvider"


def capabilities(provider: str) -> Capabilities:
    is_cpu = provider == CPU_PROVIDER
    return Capabilities(levels=True, fallback=not is_cpu, forking=is_cpu, modes=True, saving=is_cpu)
