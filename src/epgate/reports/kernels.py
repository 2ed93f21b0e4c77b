"""Words for the kernels that a comparison found lost or new."""

from collections.abc import Iterator

from epgate.reports.groups import grouped
from epgate.reports.text import Notice, some_of
from epgate.results.changes import Comparison

_NEW_SHOWN = 30


def losses(comparison: Comparison, *, accepted: bool) -> Iterator[Notice]:
    """One for each op."""
    kernels = (kernel for kernel in comparison.lost_kernels if bool(kernel.accepted) == accepted)
    for op, own in grouped(kernels, lambda kernel: kernel.op).items():
        ways = grouped(own, lambda kernel: "-".join(map(str, dict.fromkeys((kernel.opsets[0], kernel.opsets[-1])))))
        where = "; ".join(
            f"{', '.join(k.type for k in each) or 'any type'} at opset {opsets}" for opsets, each in ways.items()
        )
        advice = (
            f"accepted by {own[0].accepted}"
            if accepted
            else f'to accept it, give `ops = ["{op}"]` and `outcome = "unsupported"`'
        )
        yield Notice(f"lost kernel {op}", f"{op} is no longer served for {where} ({advice})")


def remarks(comparison: Comparison) -> Iterator[Notice]:
    """What does not fail the comparison."""
    yield from losses(comparison, accepted=True)
    if comparison.unexercised:
        yield Notice("not exercised", f"New, and run by no case: {some_of(comparison.unexercised, _NEW_SHOWN)}")
