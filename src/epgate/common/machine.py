"""The machine that a run is on. A kernel, and so a bug, can depend on the CPU."""

import importlib
import os
import platform
import re
from pathlib import Path
from typing import Annotated

import msgspec

from epgate.common.described import doc

_ARCHITECTURES = {"amd64": "x86_64", "arm64": "aarch64"}

CPU_FEATURES = (
    *("x86_64", "sse4_1", "avx", "avx2", "fma", "f16c", "avx_vnni", "avx_vnni_int8"),
    *("avx512f", "avx512bw", "avx512_vnni", "avx512_bf16", "avx512_fp16", "amx_int8", "amx_bf16"),
    *("aarch64", "asimdhp", "asimddp", "i8mm", "bf16", "sve", "sve2", "sme"),
    "wasm",
)
"""The architectures and extensions by which runtimes choose kernels, under the names that Linux gives them."""


class Machine(msgspec.Struct, frozen=True):
    """A machine that ran cases."""

    system: Annotated[str, doc("The operating system and the architecture.")] = ""
    cpu: Annotated[str, doc("The processor's name.")] = ""
    cpu_features: Annotated[
        tuple[str, ...], doc("The extensions by which runtimes choose kernels, under their names in Linux.")
    ] = ()


def this_machine() -> Machine:
    architecture = _ARCHITECTURES.get(platform.machine().lower(), platform.machine().lower())
    name, flags = _cpu()
    stated = os.environ.get("EPGATE_CPU_FEATURES")  # for a build that runs under an emulator
    present = set(re.findall(r"\w+", stated.lower())) if stated else {architecture, *flags}
    features = tuple(feature for feature in CPU_FEATURES if feature in present)
    return Machine(f"{platform.system()} {architecture}", name or architecture, features)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cpu() -> tuple[str, set[str]]:
    try:
        first_core = Path("/proc/cpuinfo").read_text(errors="replace").partition("\n\n")[0]
    except OSError:
        return platform.processor(), _flags_from_numpy()
    fields = dict(re.findall(r"^(.*?)\s*: (.*)$", first_core, re.MULTILINE))
    return fields.get("model name", ""), set(fields.get("flags", fields.get("Features", "")).split())


def _flags_from_numpy() -> set[str]:
    """Asks NumPy, where there is no /proc. It knows the common extensions, though not AVX-VNNI."""
    features = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    present = {name.lower() for name, found in features.items() if found}
    return {feature for feature in CPU_FEATURES if feature.replace("_", "") in present}
