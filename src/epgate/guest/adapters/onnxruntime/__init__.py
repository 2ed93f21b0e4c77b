"""ONNX Runtime, from 1.15 on."""

from .. import Capabilities

CPU_PROVIDER = "CPUExecutionProvider"

_BEYOND_JAVASCRIPT = ("binding", "refill")
_BEYOND_THE_WEB = (*_BEYOND_JAVASCRIPT, "bytes", "defaults", "links", "threads")


def capabilities(provider: str, api: str) -> Capabilities:
    is_cpu, writes_models = provider == CPU_PROVIDER, api not in ("web", "minimal-c")
    return Capabilities(
        levels=True,
        fallback=not is_cpu,
        forking=is_cpu,
        modes=True,
        but_modes={"node": _BEYOND_JAVASCRIPT, "web": _BEYOND_THE_WEB, "minimal-c": ("links",)}.get(api, ()),
        saving=is_cpu and writes_models,
        graphs=writes_models,
        files=api != "web",
    )
