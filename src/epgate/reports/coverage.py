"""The coverage of a build, for a terminal, as Markdown and as a page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from epgate.common.vocabulary import Exit
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.reports.groups import grouped
from epgate.reports.markup import code, prose, table_row
from epgate.reports.run import invalid_cases
from epgate.reports.text import Line, count, some_of, table, wrapped
from epgate.reports.view import VERDICTS, View
from epgate.results.coverage import Coverage, KernelRow
from epgate.results.schema import Results

_NAMES_SHOWN = 40


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | int]]
    """The first cell of each is a name."""


class CoverageView:
    """Coverage judges no build. It exits 2 if it could not look at every case, and else 0."""

    def __init__(self, results: Results) -> None:
        self.results, self.coverage, [self.build] = results, Coverage.of(results), results.builds
        self.is_the_cpu, self._ops = self.build.provider == CPU_PROVIDER, self.coverage.by_op()
        self.obstacles = list(results.obstacles())
        self.exit_code = Exit.NOT_JUDGED if self.obstacles else Exit.GREEN

    @property
    def summary(self) -> str:
        kernels, optimizers = self.coverage.kernels, self.coverage.optimizers
        shares = [
            _share([any(row.cases for row in rows) for rows in self._ops.values()], "op"),
            _share([bool(row.cases) for row in kernels], "kernel" if self.is_the_cpu else "type and opset"),
            *([_share([bool(row.cases) for row in optimizers], "optimizer")] if optimizers else []),
        ]
        scope = f"{count(len(self.results.corpus.cases), 'case')} on {self.build.build}"
        return f"{scope} ran {', '.join(shares)}" + "".join(f"; {each}" for each in self.obstacles)

    def facts(self) -> Iterator[str]:
        if not self.is_the_cpu:
            yield "The rows are what the cases offered the provider, unoptimized, so that no op was folded away"
        elif not self.build.kernels:
            yield "The build was made without --gen_doc and lists no kernels, so only those that ran are shown"
        if regressions := {row.case for row in self.results.results if row.regression}:
            yield f"`epgate run` finds regressions in {count(len(regressions), 'case')}"

    def gaps(self) -> Iterator[tuple[str, list[str]]]:
        """What no case ran, under its heading."""
        verb = "that no case ran" if self.is_the_cpu else "that the provider never took"
        yield f"Ops {verb}", [op for op, rows in self._ops.items() if not any(row.cases for row in rows)]
        yield "Optimizers that changed no case", [row.name for row in self.coverage.optimizers if not row.cases]

    def tables(self) -> list[Table]:
        """The ops that ran, and then the optimizers."""
        header = ["op", "cases", "right", "never right", "not run" if self.is_the_cpu else "not taken"]
        kinds: list[Callable[[KernelRow], object]] = [
            lambda row: row.passed,
            lambda row: row.cases and not row.passed,
            lambda row: not row.cases,
        ]
        ops: list[list[str | int]] = [
            [op, len(cases), *(_types_and_opsets(filter(kind, rows)) for kind in kinds)]
            for op, rows in self._ops.items()
            if (cases := {case for row in rows for case in row.cases})
        ]
        optimizers: list[list[str | int]] = [
            [row.name, len(row.cases), row.passed] for row in self.coverage.optimizers if row.cases
        ]
        return [
            each
            for each in (Table("Ops", header, ops), Table("Optimizers", ["optimizer", "cases", "passed"], optimizers))
            if each.rows
        ]


def subjects_of(view: View) -> Table:
    """What any run tells: for each op, how many cases are about it, and what became of them on the judged builds."""
    results, judged = view.results, {row.build for row in view.judged}
    ran = {row.case for row in results.really_run() if row.build in judged}
    passed = ran - {row.case for row in view.judged if row.outcome.is_failure}
    pairs = ((op, name) for name, case in results.corpus.cases.items() for op in case.about)
    cases = {op: {name for _, name in own} for op, own in grouped(sorted(pairs), lambda pair: pair[0]).items()}
    rows: list[list[str | int]] = [[op, len(own), len(own & ran), len(own & passed)] for op, own in cases.items()]
    return Table("Ops that the cases are about", ["op", "cases", "really ran", "never failed"], rows)


def surveyed_in(results: Results) -> CoverageView | None:
    """The kernels and optimizers, if `coverage` wrote these results."""
    is_surveyed = len(results.builds) == 1 and any(case.kernels for case in results.corpus.cases.values())
    return CoverageView(results) if is_surveyed else None


def last_screen(view: CoverageView) -> Iterator[Line]:
    """For the CPU a line for each domain, since nearly all of its ops ran. For a provider, a line for each op."""
    name_of: Callable[[KernelRow], str] = (lambda row: row.domain) if view.is_the_cpu else (lambda row: row.op)
    rows: list[list[str | int]] = []
    for name, own in grouped(view.coverage.kernels, name_of).items():
        ran = [row for row in own if row.cases]
        if view.is_the_cpu:
            rows.append(
                [
                    name,
                    *(len({row.op for row in each}) for each in (own, ran)),
                    len(own),
                    len(ran),
                    sum(bool(row.passed) for row in own),
                ]
            )
        elif ran:
            types = dict.fromkeys(row.type.partition(",")[0] for row in ran if row.passed)
            rows.append([name, len(ran), sum(not row.passed for row in ran), len(own) - len(ran), some_of(types, 6)])
    header = (
        ["domain", "ops", "run", "kernels", "run", "right"]
        if view.is_the_cpu
        else ["op", "taken", "never right", "not taken", "right in"]
    )
    yield from table(header, rows)
    for title, names in view.gaps():
        if names:
            yield Line()
            yield Line(f"{title}: {len(names)}", "bold yellow")
            yield from wrapped(some_of(names, _NAMES_SHOWN), 2)
    yield Line()
    yield from invalid_cases(view.results)
    yield from (
        Line(fact, "dim") for fact in (*view.facts(), "--markdown, --html and --json FILE list each type and opset")
    )
    yield Line(f"{VERDICTS[view.exit_code].text}: {view.summary}" if view.obstacles else view.summary, "bold")


def markdown(view: CoverageView) -> str:
    parts = [f"## epgate: coverage\n\n{prose(view.summary)}.\n", *(f"{prose(fact)}.\n" for fact in view.facts())]
    parts += [f"### {title}\n\n{', '.join(map(code, names))}\n" for title, names in view.gaps() if names]
    for title, header, rows in view.tables():
        cells = ([f"{cell:,}" if isinstance(cell, int) else cell and code(cell) for cell in row] for row in rows)
        parts.append(f"### {title}\n\n" + "".join(map(table_row, [header, ["---"] * len(header), *cells])))
    return "\n".join(parts)


def _share(flags: Sequence[bool], noun: str) -> str:
    nouns = "types and opsets" if " " in noun else f"{noun}s"
    return f"{sum(flags):,} of {len(flags):,} {nouns}"


def _types_and_opsets(rows: Iterable[KernelRow]) -> str:
    """As in `float, double (7-12, 13+); int8 (14+)`."""
    opsets = {name: ", ".join(row.versions for row in own) for name, own in grouped(rows, lambda row: row.type).items()}
    return "; ".join(
        f"{', '.join(types)} ({versions})".lstrip() for versions, types in grouped(opsets, opsets.__getitem__).items()
    )
