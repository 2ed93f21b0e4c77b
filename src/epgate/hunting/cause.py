"""Guesses whether two failures have one cause."""

import hashlib
import re
from collections.abc import Iterator
from typing import Self

import msgspec
import numpy as np

from epgate.cases.case import Case
from epgate.cases.model_file import graphs_in
from epgate.hunting.oracles import Failure
from epgate.tensors.proto import NodeProto
from epgate.vocabulary import Outcome

# They hold a pattern together, or keep its result from being an output, and tell no bug from another.
_GLUE = frozenset({"Abs", "Constant", "Identity", "If", "Loop", "Neg"})
_ON_THE_WAY_OUT = re.compile(r"Non-zero status code returned while running (If|Loop) node\. Name: Status Message: ")
_DETAILS = re.compile(r"\b[FIU]\b|[^A-Za-z_:. ]")  # what is left of types and shapes without their digits
_TELLING = 100
"""A message of this length tells its cause, whatever node it came from."""
_NAMED = re.compile(r"running \w+ node|Op \(?\w+\)?|Op ?[Tt]ype:\S+|node,? type \w+|tensor\(\w+\)")


class Cause(msgspec.Struct, frozen=True):
    optimizer: str
    op: str
    """Where no optimizer is to blame."""
    outcome: Outcome
    symptom: str
    """The message, the signal, or whether it is the shape, the type or the values that are wrong."""
    traits: tuple[str, ...] = ()
    """Where the symptom says little: the ops of the graph or, for a kernel, what is unusual about its node."""

    @classmethod
    def of(cls, failure: Failure, optimizer: str, op: str) -> Self:
        symptom, outcome = symptom_of(failure), failure.verdict.outcome
        if optimizer:  # which may hand its faulty graph to any kernel
            symptom = " ".join(_NAMED.sub("", symptom).split())
        if outcome in (Outcome.ERROR, Outcome.UNSUPPORTED):
            traits: set[str] = set()
        elif optimizer or not op:
            traits = {node.op_type for node in _nodes(failure.case)} - _GLUE
        else:
            traits = {
                trait for node in _nodes(failure.case) if node.op_type == op for trait in _traits(node, failure.case)
            }
        return cls(
            family_of(optimizer),
            "" if optimizer else op,
            outcome,
            symptom,
            tuple(sorted(traits)),
        )

    @property
    def head(self) -> tuple[str, ...]:
        return self.optimizer, "" if len(self.symptom) >= _TELLING else self.op, self.outcome, self.symptom

    @property
    def name(self) -> str:
        words = re.sub(
            r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z0-9]+", "-", self.optimizer or self.op or "model"
        ).lower()
        return f"{words.strip('-')}-{self.outcome}-{hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:6]}"

    def is_like(self, other: "Cause") -> bool:
        """One may have kept more than it needs, so the traits of either must be among the other's."""
        ours, theirs = set(self.traits), set(other.traits)
        return self.head == other.head and (ours <= theirs or theirs <= ours)


def family_of(optimizer: str) -> str:
    """An optimizer that runs at two levels has two names."""
    return re.sub(r"L\d$|_\w+Provider$", "", optimizer)


def symptom_of(failure: Failure) -> str:
    if failure.verdict.outcome is not Outcome.WRONG:
        return " ".join(_DETAILS.sub(" ", _ON_THE_WAY_OUT.sub("", failure.symptom.message)).split())
    shapes = re.search(r": is (\w+)\[.*, expected (\w+)\[", failure.verdict.detail)
    return "values" if shapes is None else "shape" if shapes[1] == shapes[2] else "type"


def _nodes(case: Case) -> Iterator[NodeProto]:
    return (node for graph in graphs_in(case.model.graph) for node in graph.node)


def _traits(node: NodeProto, case: Case) -> Iterator[str]:
    yield from (f"{a.name}={a.s.decode()}" if a.name.endswith("mode") else a.name for a in node.attribute)
    for value in (each.inputs.get(name) for each in case.data_sets for name in node.input[:1]):
        if isinstance(value, np.ndarray):
            yield from [value.dtype.name] * (value.dtype != np.float32) + ["empty"] * (not value.size)
