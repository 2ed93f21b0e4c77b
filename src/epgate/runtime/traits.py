"""What a case has that some mode needs, or cannot take."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from epgate.cases.case import Case
from epgate.cases.layout import is_ort_format
from epgate.cases.model_file import external_tensors, place_of
from epgate.common.files import MIB
from epgate.guest.wire import is_sparse
from epgate.model.graph import graphs_in
from epgate.runtime.hub_cache import SMALLEST_WEIGHT
from epgate.tensors.proto import GraphProto
from epgate.tensors.values import Value

_VALUES_WORTH_THREADS = 4096
_MOST_BYTES_TO_COPY = 512 * MIB


class Traits:
    def __init__(self, case: Case) -> None:
        self._case, self._graph = case, case.model.graph

    @cached_property
    def is_onnx(self) -> bool:
        return not is_ort_format(self._case.model_file)

    @cached_property
    def can_be_copied(self) -> bool:
        """Its weights are few enough to be put into the model, or into another file."""
        places = (place_of(tensor, self._case.model_file) for tensor in external_tensors(self._case.model))
        return self.is_onnx and sum(length for _, _, length in places) <= _MOST_BYTES_TO_COPY

    @cached_property
    def has_plain_tensors_only(self) -> bool:
        """Every input and output is a dense tensor of numbers or booleans that NumPy has a type for."""
        return all(
            isinstance(value, np.ndarray) and value.dtype.char in "?bBhHiIlLqQefd" and not is_sparse(value)
            for value in self._values()
        )

    @cached_property
    def is_large(self) -> bool:
        """A kernel may split its work on it."""
        sizes = [value.size for value in self._values() if isinstance(value, np.ndarray)]
        sizes += [int(np.prod(tensor.dims)) for graph in self._graphs for tensor in graph.initializer]
        return max(sizes, default=0) >= _VALUES_WORTH_THREADS

    @cached_property
    def has_weights(self) -> bool:
        """It has an initializer that may be kept outside the model."""
        return any(tensor.ByteSize() >= SMALLEST_WEIGHT for graph in self._graphs for tensor in graph.initializer)

    @cached_property
    def has_subgraphs(self) -> bool:
        return len(self._graphs) > 1

    @cached_property
    def has_strings(self) -> bool:
        return any(isinstance(value, np.ndarray) and value.dtype.kind == "O" for value in self._values())

    @cached_property
    def has_shape_tensors(self) -> bool:
        return any(profile.shape_tensor for profile in self._case.metadata.profiles.values())

    @cached_property
    def has_overridable_weights(self) -> bool:
        return not {value.name for value in self._graph.input}.isdisjoint(t.name for t in self._graph.initializer)

    @cached_property
    def may_pass_a_value_through(self) -> bool:
        """An output is no node's, or has the very bytes of an input, so a runtime may give it without a copy."""
        made = {name for node in self._graph.node for name in node.output}
        first = self._case.data_sets[0]
        fed, given = ([v for v in half.values() if isinstance(v, np.ndarray)] for half in (first.inputs, first.goldens))
        return any(value.name not in made for value in self._graph.output) or any(
            0 < x.nbytes == y.nbytes and x.tobytes() == y.tobytes() for x in fed for y in given
        )

    @cached_property
    def changes_shape(self) -> bool:
        """Its data sets have inputs of the same shapes and outputs of others."""
        inputs, outputs = set(), set()
        for each in self._case.data_sets:
            inputs.add(tuple(getattr(value, "shape", None) for value in each.inputs.values()))
            outputs.add(tuple(getattr(value, "shape", None) for value in each.goldens.values()))
        return len(outputs) > len(inputs)

    @cached_property
    def is_rewritten(self) -> bool:
        """A contract says what the optimizer makes of it."""
        return bool(self._case.metadata.rewrites)

    @cached_property
    def has_images(self) -> bool:
        """It has weights, and an output of rank 4, for which a runtime may choose another layout."""
        goldens = self._case.data_sets[0].goldens.values()
        return self.has_weights and any(isinstance(y, np.ndarray) and y.ndim == 4 for y in goldens)

    @cached_property
    def _graphs(self) -> list[GraphProto]:
        return list(graphs_in(self._graph))

    def _values(self) -> Iterator[Value]:
        return (v for each in self._case.data_sets for half in (each.inputs, each.goldens) for v in half.values())
