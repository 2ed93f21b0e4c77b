"""A case, before and after it is read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np

from epgate.cases.metadata import Metadata, OutputTolerance
from epgate.tensors.compare import has_leeway, root_mean_square
from epgate.tensors.proto import ModelProto
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Array, Value, tensors_in


@dataclass(frozen=True, slots=True)
class CaseFolder:
    """Where a case is, and what results call it."""

    name: str
    path: Path
    corpus: Path | None = None
    """The corpus that it belongs to, if any, whose known issues apply to it."""
    metadata_file: Path | None = None
    origin: Path | None = None
    """Where the user has it, if `path` is a copy on another machine."""
    generated: bool = False
    """It belongs to the corpus, but was written into the cache."""


@dataclass(frozen=True, slots=True)
class DataSet:
    """The inputs of one run, and its golden outputs in the order of the graph's outputs."""

    name: str
    inputs: dict[str, Value]
    goldens: dict[str, Value]
    segments: dict[str, Array] = field(default_factory=dict)
    """The reference's value of each segment's output."""


@dataclass(frozen=True, slots=True)
class Case:
    """One model, and data sets that run in order on one session."""

    folder: CaseFolder
    model_file: Path
    model: ModelProto
    data_sets: tuple[DataSet, ...]
    metadata: Metadata
    clamps_to_pixels: bool = False
    """`post_processing` in `config.txt`."""
    data_files: tuple[tuple[str, str], ...] = ()
    """The model's name and the path of each file of external data, if one is behind a link or is spelled otherwise."""
    is_edited: bool = False
    """`model` is not what `model_file` holds."""

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.metadata.rtol, self.metadata.atol, clamps_to_pixels=self.clamps_to_pixels)

    def tolerance_of(self, output: str) -> Tolerance:
        """The output's own `rtol` and `atol`, and the case's where it states none."""
        own = self.metadata.tolerances.get(output)
        return self.tolerance if own is None else self._completed(own)

    def _completed(self, own: OutputTolerance) -> Tolerance:
        stated = self.metadata
        rtol, atol = stated.rtol if own.rtol is None else own.rtol, stated.atol if own.atol is None else own.atol
        return Tolerance(rtol, atol, clamps_to_pixels=self.clamps_to_pixels, rms=own.rms, is_unstable=own.unstable)

    def largest_golden_if_zeros_pass(self, least: tuple[float, float] = (0, 0)) -> float:
        """The largest magnitude of any golden if zeros would pass for all of them, and else 0. `least` is a lane's."""
        largest = 0.0
        for value, tolerance in self._judged_values():
            for golden in (tensor for tensor in tensors_in(value) if tensor.size):
                if golden.dtype.kind == "O":
                    return 0
                size = float(np.abs(golden if golden.dtype.kind in "fc" else golden.astype(np.float64)).max())
                rtol, atol = tolerance.widened(least).bounds(golden.dtype) if has_leeway(golden, tolerance) else (0, 0)
                is_within_rms = tolerance.rms is None or root_mean_square(golden) <= max(tolerance.rms, least[1])
                if not (tolerance.is_unstable or (size * (1 - rtol) <= atol and is_within_rms)):
                    return 0
                largest = max(largest, size)
        return largest

    def _judged_values(self) -> Iterator[tuple[Value, Tolerance]]:
        for data_set in self.data_sets:
            yield from ((value, self.tolerance_of(name)) for name, value in data_set.goldens.items())
            yield from ((data_set.segments[each.output], self._completed(each)) for each in self.metadata.segments)

    def narrowed(self, least: tuple[float, float]) -> tuple[float, float]:
        """A lane's `rtol` and `atol`, with `atol` cut down where zeros would otherwise pass this case."""
        largest = self.largest_golden_if_zeros_pass(least) if any(least) else 0
        return (least[0], min(least[1], largest * (1 - least[0]) / 4)) if largest else least

    def edited(self, model: ModelProto, data_sets: Sequence[DataSet] | None = None) -> "Case":
        """The case with another model, which must not be changed once it has run.

        It shares the external data, and has no segments.
        """
        data, stated = self.data_sets if data_sets is None else tuple(data_sets), self.metadata
        if stated.segments:
            judged = {name: own for name, own in stated.tolerances.items() if not own.unstable}
            stated = msgspec.structs.replace(stated, segments=(), tolerances=judged)
        return replace(self, model=model, data_sets=data, metadata=stated, is_edited=True)

    def tensors(self) -> Iterator[Array]:
        """Every tensor of the inputs and the goldens."""
        return tensors_in([[each.inputs, each.goldens] for each in self.data_sets])
