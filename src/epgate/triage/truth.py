"""Asks the reference about a case that it has never seen, and which may be beyond it."""

import contextlib
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence

from epgate.cases.case import Case
from epgate.reference.evaluator import Reference
from epgate.tensors.compare import difference
from epgate.tensors.proto import ModelProto
from epgate.tensors.values import Value

Values = dict[str, Value]


class NoTruthError(Exception):
    """The reference cannot say what a model gives. The message says why."""


class DoubtfulGoldenError(NoTruthError):
    """The reference does not give the case's goldens."""


class _TooSlow(BaseException):
    """Not an Exception, which the evaluator would catch and wrap."""


def evaluate(model: ModelProto, feeds: Sequence[Mapping[str, Value]], seconds: float) -> list[Values]:
    """Every value of the main graph, for each of the feeds."""
    try:
        with _within(seconds):
            reference = Reference(model)
            return [reference.tensors(feed) for feed in feeds]
    except _TooSlow:
        raise NoTruthError(f"the reference did not finish within {seconds:g} s") from None
    except Exception as error:  # an op raises whatever NumPy does
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise NoTruthError(f"the reference cannot evaluate the model ({cause})") from None


def true_values(case: Case, seconds: float) -> list[Values]:
    """Every value of each data set, provided that the reference agrees with the goldens."""
    if any(value.type.HasField("sparse_tensor_type") for value in case.model.graph.output):
        raise NoTruthError("the reference gives no sparse tensors")
    values = evaluate(case.model, [data_set.inputs for data_set in case.data_sets], seconds)
    for data_set, own in zip(case.data_sets, values, strict=True):
        for name, golden in data_set.goldens.items():
            if found := difference(own.get(name), golden, case.tolerance):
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
