"""Asks the reference about a case that it has never seen, and which may be beyond it."""

from collections.abc import Mapping, Sequence

from epgate.cases.case import Case
from epgate.cases.weights import weights_of
from epgate.reference.evaluator import Borrow, Reference
from epgate.reference.time_limit import TooSlow, time_limit
from epgate.tensors.compare import difference
from epgate.tensors.proto import ModelProto
from epgate.tensors.values import Value
from epgate.triage.trusted_build import Lender, Trusted

Values = dict[str, Value]


class NoReferenceError(Exception):
    """The reference cannot say what a model gives. The message says why."""


class DoubtfulGoldenError(NoReferenceError):
    """The reference does not give the case's goldens."""


class _TooSlowError(NoReferenceError):
    pass


def evaluate(
    model: ModelProto,
    feeds: Sequence[Values],
    weights: Mapping[str, Value],
    seconds: float,
    borrow: Borrow | None = None,
) -> list[Values]:
    """Every value of the main graph, for each of the feeds. `weights` are the model's external initializers."""
    try:
        with time_limit(seconds * max(len(feeds), 1)):
            reference = Reference(model, weights=weights, borrow=borrow)
            return [reference.tensors(feed) for feed in feeds]
    except TooSlow:
        raise _TooSlowError(f"the reference did not finish within {seconds:g} s") from None
    except Exception as error:  # an op raises whatever NumPy does
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise NoReferenceError(f"the reference cannot evaluate the model ({cause})") from None


def reference_values(
    case: Case, seconds: float, trusted: Trusted = lambda _: None
) -> tuple[list[Values], Lender | None]:
    """Every value of each data set, provided that the reference agrees with the goldens.

    The nodes that it lacks are run by a build that passes the case, which is then returned too.
    """
    if any(value.type.HasField("sparse_tensor_type") for value in case.model.graph.output):
        raise NoReferenceError("the reference gives no sparse tensors")
    feeds, weights, lender = [data_set.inputs for data_set in case.data_sets], weights_of(case), None
    try:
        values = evaluate(case.model, feeds, weights, seconds)
    except NoReferenceError as error:
        if isinstance(error, _TooSlowError) or (runner := trusted(case)) is None:
            raise
        values = evaluate(case.model, feeds, weights, seconds, lender := Lender(runner, case))
    for data_set, own in zip(case.data_sets, values, strict=True):
        for name, golden in data_set.goldens.items():
            if found := difference(own.get(name), golden, case.tolerance_of(name)):
                raise DoubtfulGoldenError(f"the reference disagrees with the golden of {name!r} ({found})")
    return values, lender
