"""The last screen of `hunt`."""

import textwrap
from collections.abc import Iterator

from epgate.reports import shell
from epgate.reports.groups import grouped
from epgate.reports.text import Line, count, printable, table
from epgate.reports.view import VERDICTS
from epgate.results.hunt import Hunt, HuntFinding

_WIDTH = 110
_LINES_OF_A_MODEL = 16


def hunt_report(hunt: Hunt) -> Iterator[Line]:
    new, earlier, known = ([f for f in hunt.findings if f.status == each] for each in ("new", "earlier", "known"))
    if new:
        yield Line(f"New: {count(len(new), 'cause')}", "bold red")
        yield from (line for finding in new for line in _finding(finding, hunt))
    if earlier:
        yield from table(
            ["Found by an earlier hunt", "seen", "case"], [[f.title, f.sightings, f.path] for f in earlier]
        )
        yield Line()
    issues = grouped(known, lambda finding: finding.known or "")
    if issues:
        rows: list[list[str | int]] = [
            [own[0].title, sum(f.sightings for f in own), issue] for issue, own in issues.items()
        ]
        yield from table(["Known", "seen", "like the known issue"], rows)
        yield Line()
    if hunt.excused:
        yield from table(["Failures that were no findings, since", "graphs"], sorted(hunt.excused.items()))
        yield Line()
    if hunt.optimizers:
        never = [name for name in hunt.optimizers if name not in hunt.reached]
        yield from _names("Optimizers reached", sorted(hunt.reached))
        yield from _names("Optimizers never reached", sorted(never))
    elif hunt.reached:
        yield from _names("Ops that the provider took", sorted(hunt.reached))
    word, style = VERDICTS[hunt.exit_code()]
    outcome = "; ".join(
        [
            f"{len(new)} new{f', {len(earlier)} earlier' * bool(earlier)} and {len(issues)} known causes",
            *hunt.obstacles(),
        ]
    )
    builds = hunt.build.build + (f" against {hunt.against.build}" if hunt.against else "")
    effort = f"{count(hunt.tried, 'graph')} tried, {hunt.really_ran:,} really run, in {hunt.seconds:.0f} s"
    yield Line(printable(f"{word}: {builds}: {outcome} (seed {hunt.seed}, {effort})"), style)


def _finding(finding: HuntFinding, hunt: Hunt) -> Iterator[Line]:
    yield Line(printable(f"  {finding.title}, seen in {count(finding.sightings, 'graph')}"), "red")
    yield Line(printable(f"    {textwrap.shorten(finding.detail, 300)}"))
    yield from (Line(printable(f"      {line}"), "dim") for line in finding.model[:_LINES_OF_A_MODEL])
    yield from [Line("      ...", "dim")] * (len(finding.model) > _LINES_OF_A_MODEL)
    command = [
        "explain",
        finding.path,
        "--build",
        hunt.build.build,
        *(["--mode", finding.mode] if finding.mode else []),
    ]
    if finding.is_drift and hunt.against:
        command = ["compare", hunt.against.build, hunt.build.build, finding.path, "--require-identical"]
    yield Line(printable(f"    next: {shell.join(['epgate', *command])}"))
    yield Line()


def _names(title: str, names: list[str]) -> Iterator[Line]:
    yield Line(f"{title}: {len(names)}", "bold")
    yield from (Line(f"  {printable(line)}") for line in textwrap.wrap(", ".join(names), _WIDTH))
    yield Line()
