"""How a case failed, as data. Its English is rendered from here, and never read back."""

import math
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
_OF_OUTPUTS = (Kind.TYPE, Kind.SHAPE, Kind.VALUES)

EVERY_SEGMENT = "*"

# The room that a signature leaves for another CPU or compiler, which rounds otherwise.
_TIMES_THE_VALUES = 1.5
_BORDERLINE_SHARE, _MOST_BORDERLINE = 1 / 64, 8
_TIMES_THE_ERROR = 4
_SYMPTOM_LENGTH = 160


class Mismatch(msgspec.Struct, frozen=True, omit_defaults=True):
    """One way in which one output differs from its goldens, over all data sets."""

    output: Annotated[str, doc("The output's name.")]
    kind: Annotated[Kind, doc("`type`, `shape` or `values`, or `inputs` for an input that was changed.")]
    form: Annotated[str, doc("The type and shape that it has, if those are wrong.")] = ""
    wrong: Annotated[int, doc("How many values are wrong.")] = 0
    size: Annotated[int, doc("How many values it has in the data sets where some are wrong.")] = 0
    error: Annotated[float, doc("The largest finite distance of a wrong value from its golden.")] = 0
    non_finite: Annotated[int, doc("How many of the wrong values are NaN or infinite.")] = 0

    @property
    def is_measured(self) -> bool:
        """Whether it says more than the output and the kind."""
        return bool(self.form or self.wrong)

    def admits(self, seen: "Mismatch", *, loosely: bool) -> bool:
        """Whether `seen` is in the same output and of the same form and, unless `loosely`, not much worse."""
        if (seen.output, seen.kind) != (self.output, self.kind) or self.form not in ("", seen.form):
            return False
        if loosely or not self.wrong:
            return True
        borderline = min(seen.size * _BORDERLINE_SHARE, _MOST_BORDERLINE)
        return (
            seen.wrong <= math.ceil(self.wrong * _TIMES_THE_VALUES) + borderline
            and seen.non_finite <= math.ceil(self.non_finite * _TIMES_THE_VALUES)
            and seen.error <= self.error * _TIMES_THE_ERROR
        )

    def brief(self) -> "Mismatch":
        """The mismatch as a signature keeps it: without the size, and with two digits of the error."""
        return msgspec.structs.replace(self, size=0, error=min(float(f"{self.error:.2g}"), 1e308))

    def describe(self) -> str:
        if not self.wrong:
            return f"{self.output!r} as {self.form}" if self.form else f"the {self.kind} of {self.output!r}"
        non_finite = f", {self.non_finite} not finite" if self.non_finite else ""
        return f"{self.wrong} of {self.output!r} off by up to {self.error:.2g}{non_finite}"


class Signature(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What tells one failure of a case from another, on any CPU and under any compiler."""

    kind: Kind
    stage: Stage | None = None
    symptom: str = ""
    """The words of the message, the signal, or the op that fell back."""
    mismatches: tuple[Mismatch, ...] = ()
    breaches: tuple[str, ...] = ()

    @property
    def is_measured(self) -> bool:
        return all(each.is_measured for each in self.mismatches)

    def admits(self, seen: "Signature", *, loosely: bool = False) -> bool:
        """Whether `seen` is this failure or a part of it. `loosely` leaves out the count and size of the errors."""
        return (
            (seen.kind is self.kind or {seen.kind, self.kind} <= {*_OF_OUTPUTS})
            and (seen.stage is self.stage or None in (seen.stage, self.stage))
            and seen.symptom == self.symptom
            and {*seen.breaches} <= {*self.breaches}
            and all(any(own.admits(each, loosely=loosely) for own in self.mismatches) for each in seen.mismatches)
        )

    def brief(self, *, loosely: bool = False) -> "Signature":
        """The signature as a record keeps it. `loosely` leaves out how many values are wrong, and how far."""
        kept = (Mismatch(each.output, each.kind, each.form) if loosely else each.brief() for each in self.mismatches)
        return msgspec.structs.replace(self, mismatches=tuple(kept))

    def describe(self) -> str:
        parts = [each.describe() for each in self.mismatches] or self.breaches
        return "; ".join(parts) or " ".join(filter(None, (self.kind, self.stage and f"at {self.stage}", self.symptom)))


class Failure(msgspec.Struct, frozen=True, omit_defaults=True):
    """Why a check of a case is no pass."""

    kind: Annotated[Kind, doc("What went wrong. `stated` is a `wrong` of which only the words are known.")]
    message: Annotated[str, doc("The runtime's message, or what differs.")] = ""
    stage: Annotated[Stage | None, doc("`optimize` is a load that fails only with the optimizer.")] = None
    data_set: Annotated[str, doc("The first data set that failed.")] = ""
    signal: Annotated[str, doc("The signal that ended the worker, such as `SIGSEGV`.")] = ""
    op: Annotated[str, doc("The op that has no kernel, that raised, or that fell back.")] = ""
    output: Annotated[str, doc("The first output that is wrong.")] = ""
    segment: Annotated[str, doc("The first segment that is wrong, or `*` if the segments did not run.")] = ""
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
        if self.segment == EVERY_SEGMENT:
            return f"in its segments, {msgspec.structs.replace(self, segment='').place}".rstrip(", ")
        if self.segment:
            return f"{self.data_set}, segment {self.segment!r}"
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
        if self.outcome is Outcome.WRONG:
            symptom = _words(self.message) if self.kind is Kind.STATED else ""
            return Signature(self.kind, None, symptom, self.mismatches, self.breaches)
        stage = Stage.LOAD if self.is_at_load else self.stage
        return Signature(self.kind, stage, _words(self.message) if self.kind is Kind.ERROR else self.symptom())


def _words(message: str) -> str:
    """The symptom of a message without the names of C++, which each compiler writes in its own way."""
    return " ".join(word for word in symptom_in(message).split() if "::" not in word)[:_SYMPTOM_LENGTH]
