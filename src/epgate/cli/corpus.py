"""`epgate corpus`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from epgate import bundled
from epgate.cli import options
from epgate.errors import EpgateError, FileError
from epgate.vocabulary import Exit

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Browse, build and verify the corpus.")

Families = Annotated[list[str] | None, typer.Argument(metavar="[FAMILY]...", help="Default: every family.")]
Folder = Annotated[
    Path | None, typer.Option("--corpus", "--out", metavar="DIR", help="A folder in place of the bundled corpus.")
]


@app.command("list")
def list_cases(paths: options.Paths = None, keyword: options.Keyword = "") -> None:
    """List cases, each with what it guards."""
    from epgate.cases.select import select_cases
    from epgate.cli.terminal import show
    from epgate.corpus.browse import case_listing

    show(list(case_listing(select_cases(paths or [], keyword))))


@app.command("show")
def show_case(case: Annotated[Path, typer.Argument(metavar="CASE", help="A case's name or folder.")]) -> None:
    """Show a case: its purpose, its known issues, its graph and its data."""
    from epgate.cases.discover import discover
    from epgate.cli.terminal import show
    from epgate.corpus.browse import case_page
    from epgate.known.file import load_issues

    found = discover([case])
    if len(found) > 1:
        raise FileError(case, f"holds {len(found)} cases; name one, such as {found[0].name}")
    show(case_page(found[0], load_issues([found[0].corpus] if found[0].corpus else [], [])))


@app.command()
def build(families: Families = None, corpus: Folder = None) -> None:
    """Write the cases from their recipes. A case that is already right is left alone."""
    from epgate.cli.terminal import show
    from epgate.corpus.build import build_family, claim_folder
    from epgate.reports.text import Line

    names, folder = _families(families), corpus or bundled.CORPUS
    claim_folder(folder)
    problems: list[str] = []
    for family in names:
        built = build_family(family, folder)
        problems += built.problems
        show(
            [Line(f"{family}: {len(built.written)} written, {built.unchanged} unchanged, {len(built.removed)} removed")]
        )
    if problems:
        raise EpgateError("\n".join(problems))


@app.command()
def verify(families: Families = None, corpus: Folder = None) -> None:
    """Check that the cases are what the recipes give, and that our reference ops agree with ONNX's own."""
    from epgate.cli.terminal import show
    from epgate.corpus.verify import verify_family
    from epgate.reports.text import Line, count

    problems: list[str] = []
    dissents: Counter[tuple[str, str]] = Counter()
    for family in _families(families):
        verified = verify_family(family, corpus or bundled.CORPUS)
        problems += verified.problems
        dissents += verified.dissents
        show([Line(f"{family}: {verified.cases} cases; the stock ops agree in {count(verified.agreed, 'evaluation')}")])
    reasons = [Line(f"  {op} ({times}): {reason}") for (op, reason), times in sorted(dissents.items())]
    if reasons:
        show([Line("Where they do not, and why", "bold"), *reasons])
    if problems:
        show(
            [
                *(Line(problem, "red") for problem in problems),
                Line(f"FAILED: {count(len(problems), 'problem')}", "bold red"),
            ]
        )
        raise typer.Exit(Exit.REGRESSION)
    show([Line("PASSED: the corpus is what its recipes give", "bold green")])


def _families(typed: list[str] | None) -> list[str]:
    from epgate.recipes.catalog import family_names
    from epgate.suggest import did_you_mean

    names = family_names()
    wanted = [Path(name).name.lower() for name in typed or ()]
    for name in wanted:
        if name not in names:
            raise EpgateError(
                f"there is no family {name!r}.{did_you_mean(name, names)} Choose from: {', '.join(names)}"
            )
    return wanted or names
