"""Guesses whether two failures have one cause."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np

from epgate.cases.case import Case
from epgate.common.vocabulary import Outcome
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Symptom, Verdict
from epgate.model.graph import nodes_in, ops_in
from epgate.runtime.messages import without_ops, words_in
from epgate.tensors.proto import NodeProto

# They hold a pattern together, or keep its result from being an output, and tell no bug from another.
_GLUE = frozenset({"Abs", "Constant", "Identity", "If", "Loop", "Neg"})
_TELLING = 70
"""A message of this length tells its cause, whatever node it came from."""
_WORDS_OF_A_SENTENCE = 6
_RARE_TYPES = frozenset({"bfloat16", "float16", "float64"})


@dataclass(frozen=True)
class FailedRun:
    """A case, the settings under which it fails at the lowest level, and the verdict there."""

    case: Case
    settings: Settings
    verdict: Verdict

    @property
    def symptom(self) -> Symptom:
        return self.verdict.symptom(self.case.model)


class Fingerprint(msgspec.Struct, frozen=True):
    """What a failure shows of its cause."""

    optimizer: str
    op: str
    """Where no optimizer is to blame."""
    outcome: Outcome
    symptom: str
    """The message, the signal, or whether it is the shape, the type or the values that are wrong."""
    traits: tuple[str, ...] = ()
    """Where the symptom says little: the ops of the graph or, for a kernel, what is unusual about its node."""
    parts: tuple[str, ...] = ()
    """Where the symptom says little: the ops of the graph and, for an optimizer, their attributes."""
    circumstances: tuple[str, ...] = ()
    detail: str = ""
    """The failure as the gate words it, which is no part of the name."""

    @classmethod
    def of(cls, failure: FailedRun, optimizer: str, op: str) -> Self:
        symptom, outcome, case = symptom_of(failure), failure.verdict.outcome, failure.case
        if optimizer:  # which may hand its faulty graph to any kernel
            symptom = without_ops(symptom)
        ops, every_node = ops_in(case.model.graph), list(nodes_in(case.model.graph))
        parts = ops - _GLUE
        if outcome in (Outcome.ERROR, Outcome.UNSUPPORTED):
            traits, parts = set[str](), set()
            symptom = " ".join("OP" if word in ops else word for word in symptom.split())
            names = {name for node in every_node for name in (*node.input, *node.output)}
            symptom = re.sub(r"(?<=:) (\w+)", lambda word: "" if word[1] in names else word[0], symptom)
        elif optimizer or not op:
            traits = set(parts)
            parts |= {f"{n.op_type}.{a}" for n in every_node if n.op_type in traits for a in _attributes(n)}
        else:
            nodes = [node for node in every_node if node.op_type == op]
            traits = {attribute for node in nodes for attribute in _attributes(node)}
            if symptom != "shape":  # which no type explains
                traits |= {name for node in nodes for name in _unusual_type(node, case)}
        return cls(
            family_of(optimizer),
            "" if optimizer or (failure.settings.mode and outcome is Outcome.ERROR) else op,
            outcome,
            symptom,
            tuple(sorted(traits)),
            tuple(sorted(parts)),
            tuple(sorted(circumstances_of(case, failure.settings.mode) - _unseen(failure))),
            failure.verdict.detail,
        )

    @property
    def head(self) -> tuple[str, ...]:
        return self.optimizer, "" if self.is_telling else self.op, self.outcome, self.symptom

    @property
    def is_telling(self) -> bool:
        return len(self.symptom) >= _TELLING

    @property
    def name(self) -> str:
        words = re.sub(
            r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z0-9]+", "-", self.optimizer or self.op or "model"
        ).lower()
        digest = hashlib.sha256(msgspec.json.encode(msgspec.structs.replace(self, detail=""))).hexdigest()
        return f"{words.strip('-')}-{self.outcome}-{digest[:6]}"

    def reads_like(self, other: "Fingerprint", *, share_a_cure: bool) -> bool:
        """Whether the symptoms are equal, but for a word such as the name of an input or of a kernel.

        That word may differ in a sentence that one optimizer brings on, and in a long one under a shared circumstance.
        """
        ours, theirs = self.symptom.split(), other.symptom.split()
        is_sentence = len(ours) >= _WORDS_OF_A_SENTENCE
        leeway = (share_a_cure and is_sentence) or (
            self.is_telling and bool({*self.circumstances} & {*other.circumstances})
        )
        return len(ours) == len(theirs) and sum(a != b for a, b in zip(ours, theirs, strict=True)) <= leeway

    def is_like(self, other: "Fingerprint") -> bool:
        """Whether two reduced failures have one cause. One may have kept more traits than it needs."""
        if (self.optimizer, self.outcome) != (other.optimizer, other.outcome):
            return False
        if not self.reads_like(other, share_a_cure=bool(self.optimizer)):
            return False
        if self.outcome is Outcome.ERROR and not self.optimizer:
            shared = {*self.circumstances} & {*other.circumstances}
            return bool(shared) or (
                self.head == other.head and (self.is_telling or self.circumstances == other.circumstances)
            )
        ours, theirs = ({*c.traits, *(() if c.optimizer else (*c.parts, *c.circumstances))} for c in (self, other))
        return self.op == other.op and (ours <= theirs or theirs <= ours)


def circumstances_of(case: Case, mode: str | None) -> set[str]:
    """The rare properties of a case, each of which can explain a failure of any op."""
    graph = case.model.graph
    tensors = list(case.tensors())
    holds = {
        f"mode {mode}": mode is not None,
        "empty": any(not tensor.size for tensor in tensors),
        "extreme": any(_is_extreme(value) for each in case.data_sets for value in each.inputs.values()),
        "no inputs": not graph.input,
        "overridable": bool({value.name for value in graph.input} & {tensor.name for tensor in graph.initializer}),
        "sparse": bool(graph.sparse_initializer)
        or any(attribute.HasField("sparse_tensor") for node in nodes_in(graph) for attribute in node.attribute),
        "subgraph": any(attribute.HasField("g") for node in graph.node for attribute in node.attribute),
    }
    return {name for name, held in holds.items() if held} | _RARE_TYPES & {tensor.dtype.name for tensor in tensors}


def family_of(optimizer: str) -> str:
    """An optimizer's name without the suffix of its level or provider."""
    return re.sub(r"L\d$|_\w+Provider$", "", optimizer)


def symptom_of(failure: FailedRun) -> str:
    found = failure.verdict.failure
    assert found
    if found.outcome is Outcome.WRONG:
        return found.kind.value
    return words_in(found.message, failure.case.model) if found.outcome is Outcome.ERROR else found.signal


def _is_extreme(value: object) -> bool:
    """Whether it holds NaN, an infinity, or a number beyond 32-bit integers."""
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind in "fiu"
    return is_numeric and not (np.abs(np.asarray(value, np.float64)) < 2**31 - 1).all()


def _unseen(failure: FailedRun) -> set[str]:
    """The circumstances that cannot explain a failure at load, since the model has met no data by then."""
    dims = (dim for value in failure.case.model.graph.input for dim in value.type.tensor_type.shape.dim)
    is_open = any(not dim.HasField("dim_value") for dim in dims)
    if not (failure.verdict.failure and failure.verdict.failure.is_at_load):
        return set()
    return {"extreme", "empty"} if is_open else {"extreme"}


def _attributes(node: NodeProto) -> Iterator[str]:
    return (f"{a.name}={a.s.decode()}" if a.name.endswith("mode") else a.name for a in node.attribute)


def _unusual_type(node: NodeProto, case: Case) -> Iterator[str]:
    """The type of a node's first input or else of its result, unless that is float32."""
    values = (
        each.inputs.get(name, each.goldens.get(node.output[0])) for each in case.data_sets for name in node.input[:1]
    )
    return (value.dtype.name for value in values if isinstance(value, np.ndarray) and value.dtype != np.float32)
