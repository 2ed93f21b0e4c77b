"""The reference at work on a user's model: within a time limit, and with a reason when it gives nothing."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import onnx

from epgate.adding.randomness import without_seeds
from epgate.cases.case import Case
from epgate.cases.weights import weights_of
from epgate.common.errors import EpgateError
from epgate.reference.evaluator import Hook, Reference, unknown_ops
from epgate.reference.time_limit import TooSlow, time_limit
from epgate.tensors.values import Value
from epgate.triage.trusted_build import Lender, UntrustedError

Compute: TypeAlias = Callable[[Mapping[str, Value], Sequence[str] | None], dict[str, Value]]
"""Takes a data set's inputs and the names of the values that are wanted, or None for the outputs."""

_LONGEST_MESSAGE = 300


class NoGoldensError(Exception):
    """The reference gave no values. The message is a sentence without its subject."""


class UnknownOpError(NoGoldensError):
    """The reference cannot load the model, so no other inputs would help."""


class TooSlowError(EpgateError):
    """The reference did not finish a data set in time."""


class Evaluator:
    """Evaluates one case's model and the models that are cut from it, which share its weights."""

    def __init__(self, case: Case, seconds: float, lender: Lender | None) -> None:
        self._weights, self._seconds, self._lender = weights_of(case), seconds, lender

    def of(self, model: onnx.ModelProto, hook: Hook | None = None) -> Compute:
        try:
            reference = Reference(without_seeds(model), hook, weights=self._weights, borrow=self._lender)
        except Exception as error:  # the evaluator has no error type of its own
            if unknown := sorted(".".join(filter(None, key)) for key in unknown_ops(model)):
                raise UnknownOpError(f"does not know {', '.join(unknown)}") from None
            raise UnknownOpError(f"cannot load the model: {_message(error)}") from None

        def compute(inputs: Mapping[str, Value], names: Sequence[str] | None) -> dict[str, Value]:
            try:
                with time_limit(self._seconds):
                    return reference.compute(inputs, names)
            except TooSlow:
                raise TooSlowError(f"did not finish a data set within {self._seconds:g} s") from None
            except UntrustedError:
                raise
            except Exception as error:  # an op may raise anything
                raise NoGoldensError(f"fails{_at_node(error)}: {_message(error)}") from None

        return compute


def _at_node(error: Exception) -> str:
    running = (
        getattr(frame.f_locals.get("self"), "onnx_node", None) for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    nodes = [node for node in running if node is not None]
    node = next((n for n in nodes if not any(a.HasField("g") for a in n.attribute)), nodes[-1] if nodes else None)
    return f" in the {node.op_type} node {node.name or ', '.join(node.output)!r}" if node else ""


def _message(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return " ".join(str(error).split())[:_LONGEST_MESSAGE].rstrip(".") or type(error).__name__
