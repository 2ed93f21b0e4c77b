"""Cases, for a person to read."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from epgate.cases.case import CaseFolder
from epgate.cases.generated import generated_metadata
from epgate.cases.metadata import Metadata, read_metadata
from epgate.cases.read import read_case
from epgate.common.vocabulary import Outcome
from epgate.known.issue import KnownIssue
from epgate.reports.text import Line, count, printable
from epgate.tensors.values import Value, describe

_VALUES_SHOWN = 6
_LONGEST_LINE = 160
_BOUNDS = "rtol {:g}, atol {:g}"


def case_listing(cases: Sequence[CaseFolder]) -> Iterator[Line]:
    """Lists the cases with their purposes. Generated ones need not have been written."""
    generated = generated_metadata(cases)
    for case in cases:
        stated = generated.get(case) or (read_metadata(case.metadata_file) if case.metadata_file else Metadata())
        yield Line(printable(f"{case.name}  {stated.purpose}".rstrip()))
    families = Counter(case.name.rpartition("/")[0] for case in cases)
    sizes = ", ".join(f"{family} {size}" for family, size in families.items() if family)
    total = count(len(cases), "case")
    if of_grids := sum(case.generated for case in cases):
        total += f", {of_grids:,} of them generated"
    yield Line(printable(total + (f": {sizes}" if sizes else "")), "bold")


def case_page(folder: CaseFolder, issues: Sequence[KnownIssue]) -> list[Line]:
    return [Line(printable(text), style) for text, style in _page(folder, issues)]


def _page(folder: CaseFolder, issues: Sequence[KnownIssue]) -> Iterator[Line]:
    from onnx.printer import to_text

    case = read_case(folder)
    about = case.metadata
    yield Line(folder.name, "bold")
    facts = {
        "purpose": about.purpose,
        "folder": str(folder.path),
        "about": ", ".join(about.about),
        "upstream": ", ".join(about.upstream),
        "fixed by": ", ".join(f"#{number}" for number in about.fixed_by),
        "guards": ", ".join(f"#{guard.pr} on {guard.lane}" for guard in about.guards),
        "session": ", ".join(f"{key}={value}" for key, value in about.session.items()),
        "fixed": ", ".join(f"{name}={size}" for name, size in about.fixed_dimensions.items()),
        "refused": "a clean error is the pass" if about.refused else "",
        "tolerance": "" if about.refused else _BOUNDS.format(*case.tolerance.bounds(np.dtype(np.float32))),
    }
    yield from (Line(f"  {name:<10} {fact}") for name, fact in facts.items() if fact)
    for output, own in about.tolerances.items():
        bounds = (f"{key} {bound:g}" for key, bound in (("rtol", own.rtol), ("atol", own.atol)) if bound is not None)
        yield Line(f"  {'tolerance':<10} {output}: {', '.join(bounds)}")
    for rewrite in about.rewrites:
        counts = ", ".join(f"{number} {op}" for op, number in rewrite.ops.items())
        yield Line(f"  {'rewrites':<10} {counts} on {rewrite.lane} at {', '.join(rewrite.levels)}")
    for contract in about.placement:
        where = " ".join(
            filter(None, (contract.lane, contract.versions, *(f"{k}={v}" for k, v in contract.options.items())))
        )
        yield Line(f"  {'placement':<10} {where}: on {list(contract.on)}, off {list(contract.off)}")
    for name, profile in about.profiles.items():
        points = " <= ".join(str(list(point)) for point in (profile.min, profile.opt, profile.max))
        yield Line(f"  {'profile':<10} {name}: {'values' if profile.shape_tensor else 'dimensions'} {points}")
    for issue in issues:
        if ranges := dict.fromkeys(
            f"{e.lane} {e.versions}"
            for e in issue.expectations
            if e.outcome is not Outcome.FALLBACK and e.names(folder.name)
        ):
            yield Line(f"  {'known':<10} {issue.id} ({'; '.join(ranges)}): {issue.reason}")
    yield Line()
    for line in to_text(case.model).splitlines():
        yield Line(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} ...")
    for data_set in case.data_sets:
        yield Line()
        yield Line(data_set.name, "bold")
        for role, values in (("input", data_set.inputs), ("golden", data_set.goldens)):
            yield from (Line(f"  {role:<6} {name}: {_preview(value)}") for name, value in values.items())


def _preview(value: Value) -> str:
    if not isinstance(value, np.ndarray):
        return describe(value)
    first = ", ".join(map(str, value.flat[:_VALUES_SHOWN]))
    return f"{describe(value)} = [{first}{', ...' if value.size > _VALUES_SHOWN else ''}]"
