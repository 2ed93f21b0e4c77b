"""The older data sets of ONNX's model zoo: an `.npz` with the arrays `inputs` and `outputs`, each a stack of values."""

import lzma
import math
import tokenize
import zipfile
import zlib
from pathlib import Path

import numpy as np

from epgate.common.errors import FileError
from epgate.tensors.decode import TENSOR_LIMIT, TOO_LARGE
from epgate.tensors.values import Array

_DAMAGE = (
    *(ValueError, TypeError, OSError, EOFError, MemoryError, OverflowError, RuntimeError, SyntaxError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, tokenize.TokenError),
)


def read_stack(path: Path, role: str, most: int) -> list[Array]:
    """Reads the inputs or the outputs. Nothing is unpacked before its header is known to be within the limits."""
    try:
        with zipfile.ZipFile(path) as archive:
            member = archive.getinfo(f"{role}s.npy")
            with archive.open(member) as file:
                is_first_version = np.lib.format.read_magic(file) == (1, 0)
                read = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
                shape, _, dtype = read(file)
                if dtype.hasobject:
                    raise FileError(
                        path, "holds Python objects, which only pickle can read; save the values as .pb files"
                    )
                if math.prod(shape) * max(dtype.itemsize, 1) > TENSOR_LIMIT:
                    raise FileError(path, f"`{role}s` is {dtype.name}{list(shape)}, {TOO_LARGE}")
                if math.prod(shape) * dtype.itemsize > member.file_size:
                    raise FileError(path, f"is truncated: `{role}s` has too few bytes for {dtype.name}{list(shape)}")
                if shape and shape[0] > most:
                    raise FileError(path, f"holds {shape[0]} {role}s, but the model has {most}")
                file.seek(0)
                stack = np.lib.format.read_array(file, allow_pickle=False)
        return [np.asarray(value, object if stack.dtype.kind == "U" else None) for value in stack]
    except KeyError:
        raise FileError(path, "must hold the arrays `inputs` and `outputs`") from None
    except _DAMAGE as error:
        raise FileError(path, f"is not a readable NumPy archive: {error}") from None
