"""NVIDIA's GPUs on this machine, and the packages of its libraries that a build was linked against."""

import ctypes
import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGES = {
    "cudart": "nvidia-cuda-runtime",
    "nvrtc": "nvidia-cuda-nvrtc",
    "cublas": "nvidia-cublas",
    "cufft": "nvidia-cufft",
    "curand": "nvidia-curand",
}
_FIRST_CUDA_WITH_PLAIN_NAMES = 13
_CUDNN_THAT_IS_NOT_LINKED = 9


def what_is_missing() -> str | None:
    """Asks the driver, since ORT itself lists the CUDA provider on any machine, and then runs on the CPU."""
    if (found := _ask_driver()) is None:
        return "there is no NVIDIA driver. Run it on a machine that has an NVIDIA GPU and its driver"
    status, gpus = found
    if status or not gpus:
        return f"the NVIDIA driver finds no GPU (CUDA status {status}). Check nvidia-smi and CUDA_VISIBLE_DEVICES"
    return None


def gpu_count() -> int:
    """At least 1, since a launcher may lead to a GPU that this process does not see."""
    return max((_ask_driver() or (0, 0))[1], 1)


def own_gpu() -> dict[str, str]:
    """The variable that gives each of xdist's processes a GPU of its own, in turn."""
    if not (number := os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw")).isdecimal():
        return {}
    gpus = (os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, range(gpu_count())))).split(",")
    return {"CUDA_VISIBLE_DEVICES": gpus[int(number) % len(gpus)]}


def requirements_of(environment: Path, providers: Iterable[str]) -> list[str]:
    """What the providers of the wheel in this environment need, by the libraries that they name."""
    from elftools.elf.dynamic import DynamicSection
    from elftools.elf.elffile import ELFFile

    needed = []
    for name in (provider.removesuffix("ExecutionProvider").lower() for provider in providers):
        for library in environment.glob(f"lib/*/site-packages/onnxruntime/capi/libonnxruntime_providers_{name}.so"):
            with library.open("rb") as file:
                sections = [each for each in ELFFile(file).iter_sections() if isinstance(each, DynamicSection)]
                needed += [tag.needed for each in sections for tag in each.iter_tags("DT_NEEDED")]  # type: ignore[attr-defined]
    return requirements_for(needed)


def requirements_for(libraries: Iterable[str]) -> list[str]:
    majors = {found[1]: int(found[2]) for name in libraries if (found := re.match(r"lib(\w+)\.so\.(\d+)", name))}
    if not (cuda := majors.get("cudart")):
        return []
    if cuda < _FIRST_CUDA_WITH_PLAIN_NAMES:
        wanted = [f"{package}-cu{cuda}" for package in _PACKAGES.values()]
    else:  # a package's version begins with that of its library, which for two of them is not CUDA's
        known = {"cufft": cuda - 1, "curand": 10, **majors}
        wanted = [f"{package}=={known.get(name, cuda)}.*" for name, package in _PACKAGES.items()]
    wanted.append(f"nvidia-cudnn-cu{cuda}=={majors.get('cudnn', _CUDNN_THAT_IS_NOT_LINKED)}.*")
    return wanted + ([f"tensorrt-cu{cuda}-libs=={majors['nvinfer']}.*"] if "nvinfer" in majors else [])


@cache
def _ask_driver() -> tuple[int, int] | None:
    """CUDA's status and the number of GPUs."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    gpus = ctypes.c_int(0)
    return driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(gpus)), gpus.value
