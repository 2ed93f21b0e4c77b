"""Asks the reference about a case that it has never seen, and which may be beyond it."""

import contextlib
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence

from epgate.cases.case import Case
from epgate.cases.weights import weights_of
from epgate.model.weights import with_weights_as_inputs
from epgate.reference.evaluator import Reference
from epgate.tensors.compare import difference
from epgate.tensors.proto import ModelProto
from epgate.tensors.values import Value

Values = dict[str, Value]


class NoReferenceError(Exception):
    """The reference cannot say what a model gives. The message says why."""


class DoubtfulGoldenError(NoReferenceError):
    """The reference does not give the case's goldens."""


class _TooSlow(BaseException):
    """The time is up. It is no Exception, which the evaluator would catch and wrap."""


def evaluate(model: ModelProto, feeds: Sequence[Values], weights: Mapping[str, Value], seconds: float) -> list[Values]:
    """Every value of the main graph, for each of the feeds. `weights` are the model's external initializers."""
    try:
        with _within(seconds):
            reference = Reference(with_weights_as_inputs(model, weights))
            return [reference.tensors({**weights, **feed}) for feed in feeds]
    except _TooSlow:
        raise NoReferenceError(f"the reference did not finish within {seconds:g} s") from None
    except Exception as error:  # an op raises whatever NumPy does
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise NoReferenceError(f"the reference cannot evaluate the model ({cause})") from None


def reference_values(case: Case, seconds: float) -> list[Values]:
    """Every value of each data set, provided that the reference agrees with the goldens."""
    if any(value.type.HasField("sparse_tensor_type") for value in case.model.graph.output):
        raise NoReferenceError("the reference gives no sparse tensors")
    values = evaluate(case.model, [data_set.inputs for data_set in case.data_sets], weights_of(case), seconds)
    for data_set, own in zip(case.data_sets, values, strict=True):
        for name, golden in data_set.goldens.items():
            if found := difference(own.get(name), golden, case.tolerance_of(name)):
                raise DoubtfulGoldenError(f"the reference disagrees with the golden of {name!r} ({found})")
    return values


@contextlib.contextmanager
def _within(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def give_up(*_: object) -> None:
        raise _TooSlow

    previous = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
