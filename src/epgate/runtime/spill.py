"""Keeps large outputs on disk, since a request brings those of every level before any is judged."""

import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

from epgate.common.errors import FileError
from epgate.guest import wire
from epgate.tensors.values import Value


class Spilled(Sequence[Sequence[Value]]):
    """The outputs of each data set, read again whenever they are asked for."""

    def __init__(self, packed: Sequence[Any]) -> None:
        self._offsets = []
        try:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as this object
            weakref.finalize(self, self._file.close)
            for outputs in packed:
                self._offsets.append(self._file.tell())
                wire.send(self._file, outputs)
        except OSError as error:
            raise FileError(Path(tempfile.gettempdir()), f"cannot hold large outputs: {error.strerror}") from None

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, index: int) -> Sequence[Value]: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Sequence[Value]]: ...

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        self._file.seek(self._offsets[index])
        return wire.unpack(wire.receive(self._file))
