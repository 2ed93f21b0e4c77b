"""How a case failed, as data. Its English is rendered from here, and never read back."""

from enum import StrEnum
from typing import Annotated, Self

import msgspec

from epgate.common.described import doc
from epgate.common.vocabulary import Outcome
from epgate.runtime.messages import symptom_in
from epgate.tensors.proto import ModelProto


class Stage(StrEnum):
    """What the runtime was doing."""

    LOAD = "load"
    OPTIMIZE = "optimize"
    RUN = "run"
    END = "end"


class Kind(StrEnum):
    """What went wrong. Each kind belongs to one outcome."""

    TYPE = "type"
    SHAPE = "shape"
    VALUES = "values"
    INPUTS = "inputs"
    """The runtime changed its inputs."""
    ACCEPTED = "accepted"
    """The runtime answered a case that it must refuse."""
    CONTRACT = "contract"
    SLOWER = "slower"
    STATED = "stated"
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"
    NO_KERNEL = "no-kernel"
    TOO_NEW = "too-new"
    FALLBACK = "fallback"
    IDLE = "idle"
    INVALID = "invalid"


# Every other kind is `wrong`. An outcome's first kind is its plainest.
_OUTCOMES = {
    Kind.ERROR: Outcome.ERROR,
    Kind.CRASH: Outcome.CRASH,
    Kind.TIMEOUT: Outcome.TIMEOUT,
    Kind.NO_KERNEL: Outcome.UNSUPPORTED,
    Kind.TOO_NEW: Outcome.UNSUPPORTED,
    Kind.FALLBACK: Outcome.FALLBACK,
    Kind.IDLE: Outcome.FALLBACK,
    Kind.INVALID: Outcome.INVALID,
}


class Mismatch(msgspec.Struct, frozen=True, omit_defaults=True):
    """One way in which one output differs from its goldens, over all data sets."""

    output: Annotated[str, doc("The output's name.")]
    kind: Annotated[Kind, doc("`type`, `shape` or `values`.")]
    form: Annotated[str, doc("The type and shape that it has, if those are wrong.")] = ""
    wrong: Annotated[int, doc("How many values are wrong.")] = 0
    size: Annotated[int, doc("How many values it has in the data sets where some are wrong.")] = 0
    error: Annotated[float, doc("The largest finite distance of a wrong value from its golden.")] = 0
    non_finite: Annotated[int, doc("How many of the wrong values are NaN or infinite.")] = 0


class Signature(msgspec.Struct, frozen=True):
    """What tells one failure of a case from another."""

    kind: Kind
    stage: Stage | None
    symptom: str
    mismatches: tuple[Mismatch, ...]


class Failure(msgspec.Struct, frozen=True, omit_defaults=True):
    """Why a check of a case is no pass."""

    kind: Annotated[Kind, doc("What went wrong. `stated` is a `wrong` of which only the words are known.")]
    message: Annotated[str, doc("The runtime's message, or what differs.")] = ""
    stage: Annotated[Stage | None, doc("`optimize` is a load that fails only with the optimizer.")] = None
    data_set: Annotated[str, doc("The first data set that failed.")] = ""
    signal: Annotated[str, doc("The signal that ended the worker, such as `SIGSEGV`.")] = ""
    op: Annotated[str, doc("The op that has no kernel, that raised, or that fell back.")] = ""
    output: Annotated[str, doc("The first output that is wrong.")] = ""
    mismatches: Annotated[tuple[Mismatch, ...], doc("Every way in which outputs are wrong.")] = ()
    breaches: Annotated[tuple[str, ...], doc("Every clause of a contract that is broken.")] = ()

    @classmethod
    def stated(cls, outcome: Outcome, words: str) -> Self:
        """A failure of which only the outcome and a text are known, as from a user's own check."""
        return cls(next((kind for kind, own in _OUTCOMES.items() if own is outcome), Kind.STATED), words)

    @property
    def outcome(self) -> Outcome:
        return _OUTCOMES.get(self.kind, Outcome.WRONG)

    @property
    def is_at_load(self) -> bool:
        return self.stage in (Stage.LOAD, Stage.OPTIMIZE)

    @property
    def place(self) -> str:
        """Where it happened, in words. Empty if that is not known."""
        if self.is_at_load:
            return "at load"
        if self.stage is Stage.END:
            return "after the last run"
        return f"{self.data_set}, output {self.output!r}" if self.output else self.data_set

    def describe(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message

    def symptom(self, model: ModelProto | None = None) -> str:
        """What failures of one cause share: the gist of the message, the signal, or the op that fell back.

        With the model, the names of its nodes and tensors are left out too, since an edit of the graph moves them.
        """
        if self.outcome in (Outcome.ERROR, Outcome.UNSUPPORTED):
            return symptom_in(self.message, model)
        return self.op if self.kind is Kind.FALLBACK else self.signal

    def signature(self) -> Signature:
        return Signature(self.kind, self.stage, self.symptom(), self.mismatches)
