"""The inputs of a new case: those from the user's files, and generated ones."""

import re
from collections.abc import Iterator
from dataclasses import replace

import onnx

from epgate.adding.constant_outputs import are_equal
from epgate.adding.decoder import Decoder
from epgate.adding.generate import Generator
from epgate.adding.input_files import read_inputs
from epgate.adding.input_options import read_input_options
from epgate.adding.options import AddOptions
from epgate.adding.randomness import values_without_noise
from epgate.cases.case import DataSet
from epgate.cases.data_sets import Signature
from epgate.common.errors import EpgateError
from epgate.common.progress import Notify

_DATA_SETS, _STEPS = 2, 3
_DRAWS = 16
"""For a data set that must differ from the first. One boolean input comes out the same every other time."""


class Inputs:
    def __init__(self, model: onnx.ModelProto, options: AddOptions, notify: Notify) -> None:
        self._model, self._options = model, options
        signature = Signature(model.graph)
        self._stated = read_input_options(signature, options.dims, options.shapes, options.ranges, options.values)
        self._from_files = read_inputs(options.inputs, signature, notify, may_misfit=options.refused)
        self._check_files(signature)
        given = {*self._stated.inputs, *(name for feed in self._from_files for name in feed)}
        self._quiet = {name: own for name, own in values_without_noise(model.graph).items() if name not in given}
        self._stated.values.update(self._quiet)
        tensors = (value.name for value in signature.required if value.type.HasField("tensor_type"))
        self._decoder = Decoder(model.graph, {name for name in tensors if name not in given})
        has_sizes = any(len(sizes) > 1 or "past" in name for name, sizes in self._stated.dims.items())
        self._has_steps = bool(self._decoder.caches) and not (self._from_files or has_sizes or options.refused)
        self.origins: dict[str, str] = {}
        """How each generated input was made."""
        self.assumed: dict[str, int] = {}
        """The symbolic dimensions that nobody gave a size."""

    @property
    def chosen_by_us(self) -> set[str]:
        """The generated inputs whose values the user has not stated."""
        return self.origins.keys() - self._stated.values.keys()

    def data_sets(self) -> list[DataSet]:
        """Those that were asked for. By default they are two unless no draw differs, or three steps of a decoder."""
        sizes = max(map(len, self._stated.dims.values()), default=1)
        asked = len(self._from_files) or self._options.data_sets or (sizes if sizes > 1 else 0)
        asked = asked or (_STEPS if self._has_steps else 0)
        if asked or self._options.refused:
            return [self._drawn(number) for number in range(asked or 1)]
        first = self._drawn(0)
        second = next(self.others_than(first, _DATA_SETS - 1, first_draw=0), None)
        return [first, second] if second else [first]

    def following(self, data_set: DataSet, before: DataSet) -> DataSet:
        """The data set as it is to be run after `before`, whose goldens fill a decoder's cache."""
        if not self._has_steps:
            return data_set
        self.origins |= dict.fromkeys(self._decoder.caches, "a cache: each step fills it for the next")
        self.assumed = {name: size for name, size in self.assumed.items() if not re.search("past|total", name)}
        return replace(data_set, inputs=self._decoder.step(data_set.inputs, before.goldens))

    def others_than(self, data_set: DataSet, number: int, first_draw: int = 1) -> Iterator[DataSet]:
        """Draws of the data set at position `number` whose values differ from those of `data_set`."""
        drawn = (self._drawn(number, draw) for draw in range(first_draw, _DRAWS))
        return (each for each in drawn if not are_equal(each.inputs, data_set.inputs))

    def _drawn(self, number: int, draw: int = 0) -> DataSet:
        generator = Generator(self._model, self._stated, self._options.seed, number, draw)
        inputs = generator.complete(self._from_files[number] if self._from_files else {})
        self.origins, self.assumed = generator.origins | self.origins, generator.assumed | self.assumed
        self.origins |= {name: self.origins[name].replace("as asked", "no noise") for name in self._quiet}
        if self._decoder.caches:
            inputs = self._decoder.prompt(inputs, is_empty=self._has_steps)
        return DataSet(f"test_data_set_{number}", inputs, {})

    def _check_files(self, signature: Signature) -> None:
        options, named = self._options, self._stated.inputs
        if self._from_files and options.data_sets not in (None, len(self._from_files)):
            raise EpgateError(f"--data-sets asks for {options.data_sets}, but --inputs gives {len(self._from_files)}")
        required = [value.name for value in signature.required if not value.type.HasField("optional_type")]
        for number, feed in enumerate(self._from_files):
            if clash := sorted(named & feed.keys()):
                raise EpgateError(
                    f"the input {clash[0]!r} comes from a file, so --shape, --range and --value cannot set it"
                )
            if not options.fill and (missing := [name for name in required if name not in {*feed, *named}]):
                raise EpgateError(
                    f"--inputs {' '.join(options.inputs)}: data set {number} has no value for "
                    f"{', '.join(map(repr, missing))}; give --inputs NAME=FILE, or --fill to generate what is missing"
                )
