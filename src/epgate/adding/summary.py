"""What `add` made, and its last screen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from epgate.adding.sharpness import Sharpness
from epgate.cases.case import DataSet
from epgate.cases.metadata import Metadata
from epgate.reports import shell
from epgate.reports.text import Line, count, printable
from epgate.tensors.values import describe

_VALUES_SHOWN = 8
_LONGEST_REFUSAL = 300


@dataclass
class Added:
    """The facts about a new case, which each step of `add` fills in."""

    out: Path
    seed: int
    next_command: str
    metadata: Metadata
    data_sets: Sequence[DataSet] = ()
    origins: dict[str, str] = field(default_factory=dict)
    """How each generated input was made."""
    assumed: dict[str, int] = field(default_factory=dict)
    """The symbolic dimensions that nobody gave a size."""
    tolerance_basis: str = "as given"
    sharpness: Sharpness | None = None
    refusal: str = ""
    """What the build said of a case that it must refuse."""
    advice: str = ""
    agreeing: list[str] = field(default_factory=list)
    warnings: list[Sequence[str]] = field(default_factory=list)
    """The lines of each warning."""


def added_report(added: Added) -> Iterator[Line]:
    yield Line(printable(f"Wrote {added.out}: {count(len(added.data_sets), 'data set')}"), "bold")
    yield from (Line(printable(f"  {label:10} {text}")) for label, text in _facts(added))
    for first, *rest in added.warnings:
        yield Line()
        yield Line(printable(f"Warning: {first}"), "yellow")
        yield from (Line(printable(f"  {line}")) for line in rest)
    yield Line()
    if added.advice:
        yield Line(added.advice)
    yield Line(printable(f"next: {added.next_command}"))


def _facts(added: Added) -> Iterator[tuple[str, str]]:
    first, stated = added.data_sets[0], added.metadata
    for role, values in (("input", first.inputs), ("output", first.goldens)):
        for name, value in list(values.items())[:_VALUES_SHOWN]:
            origin = f"  ({added.origins[name]})" if role == "input" and name in added.origins else ""
            yield role, f"{name}: {describe(value)}{origin}"
        if len(values) > _VALUES_SHOWN:
            yield role, f"... and {len(values) - _VALUES_SHOWN} more"
    if added.origins:
        dims = shell.join(word for name, size in added.assumed.items() for word in ("--dim", f"{name}={size}"))
        yield "generated", f"as with --seed {added.seed} {dims}".rstrip()
    if stated.refused:
        yield "refused", added.refusal[:_LONGEST_REFUSAL] or "a clean error is the pass"
    else:
        yield "goldens", _source(stated)
        yield "tolerance", f"{_bounds(stated.rtol, stated.atol)}; {added.tolerance_basis}"
    for name, own in list(stated.tolerances.items())[:_VALUES_SHOWN]:
        yield (
            "",
            f"{name}: {'left to its segment, as rounding upsets it' if own.unstable else _bounds(own.rtol, own.atol)}",
        )
    if judged := sum(not segment.unstable for segment in stated.segments):
        yield "segments", f"{judged:,}, each fed the reference's values and with a tolerance of its own"
    if (found := added.sharpness) and found.tried:
        yield "sharpness", f"it notices {found.noticed.total()} of {count(found.tried.total(), 'planted fault')}"
        yield "", "; ".join(f"{kind}: {found.noticed[kind]} of {tried}" for kind, tried in found.tried.items())
    if added.agreeing:
        yield "agreeing", ", ".join(added.agreeing)
    if stated.fixed_by:
        yield "fixed by", ", ".join(f"#{number}" for number in stated.fixed_by)


def _bounds(rtol: float | None, atol: float | None) -> str:
    return ", ".join(f"{key} {'by default' if v is None else f'{v:g}'}" for key, v in (("rtol", rtol), ("atol", atol)))


def _source(stated: Metadata) -> str:
    if not stated.borrowed:
        return f"from {'the reference' if stated.goldens == 'reference' else stated.goldens}"
    ops = ", ".join(sorted(set(stated.borrowed.values())))
    return f"from the reference, but for {count(len(stated.borrowed), 'node')} ({ops}) that {stated.goldens} ran"
