"""`epgate corpus`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from epgate.cli import options
from epgate.common import bundled
from epgate.common.errors import EpgateError, FileError
from epgate.common.vocabulary import Exit

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

Families = Annotated[list[str] | None, typer.Argument(metavar="[FAMILY]...", help="Default: every family.")]
Folder = Annotated[
    Path | None, typer.Option("--corpus", "--out", metavar="DIR", help="A folder in place of the bundled corpus.")
]


@app.callback()
def _corpus() -> None:
    """Browse, build and verify the corpus.

    \b
    Examples:
      epgate corpus list resize
      epgate corpus show layernorm/skip-gamma-fp16
    """


@app.command("list")
def list_cases(paths: options.Paths = None, keyword: options.Keyword = "", config: options.Config = None) -> None:
    """List cases, each with what it guards.

    \b
    Examples:
      epgate corpus list
      epgate corpus list resize -k 'cubic and not antialias'
    """
    from epgate.cases.select import select_cases
    from epgate.cli.terminal import show
    from epgate.corpus.browse import case_listing

    show(list(case_listing(select_cases(paths or [], keyword, config))))


@app.command("show")
def show_case(case: options.OneCase) -> None:
    """Show a case: its purpose, its known issues, its graph and its data.

    \b
    Examples:
      epgate corpus show layernorm/skip-gamma-fp16
      epgate corpus show my-cases/decoder
    """
    from epgate.cases.select import select_cases
    from epgate.cli.terminal import show
    from epgate.corpus.browse import case_page
    from epgate.known.file import load_issues

    found = select_cases([case], "")
    if len(found) > 1:
        raise FileError(case, f"holds {len(found)} cases; name one, such as {found[0].name}")
    show(case_page(found[0], load_issues([found[0].corpus] if found[0].corpus else [], [])))


@app.command()
def build(families: Families = None, corpus: Folder = None) -> None:
    """Write the cases from their recipes. A case that is already right is left alone.

    \b
    Examples:
      epgate corpus build gelu
      epgate corpus build --out my-corpus
    """
    from epgate.cli.terminal import show
    from epgate.corpus.build import build_family, prepare_corpus_folder
    from epgate.reports.text import Line

    names, folder = _families(families), corpus or bundled.CORPUS
    prepare_corpus_folder(folder)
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
    """Check that the cases are what the recipes give, and that our reference ops agree with ONNX's own.

    \b
    Examples:
      epgate corpus verify
      epgate corpus verify resize gelu
    """
    from epgate.cli.terminal import show
    from epgate.corpus.verify import stray_families, verify_family
    from epgate.reports.text import Line, count

    problems = [] if families else stray_families(corpus or bundled.CORPUS)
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
            [*(Line(each, "red") for each in problems), Line(f"FAILED: {count(len(problems), 'problem')}", "bold red")]
        )
        raise typer.Exit(Exit.REGRESSION)
    show([Line("PASSED: the corpus is what its recipes give", "bold green")])


@app.command()
def spoil(
    paths: options.Paths = None,
    keyword: options.Keyword = "",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List each spoiled case that passed.")] = False,
) -> None:
    """Spoil each case as real bugs would, and report what the gate notices and the cases that nothing can fail.

    \b
    Examples:
      epgate corpus spoil gelu
      epgate corpus spoil my-cases --verbose
    """

    from epgate.cli.terminal import notify, progress, show
    from epgate.corpus.spoil import spoil as spoil_cases
    from epgate.corpus.spoil import spoiling_report
    from epgate.engine.plan import make_plan
    from epgate.engine.request import Request
    from epgate.runner import Runner

    plan = make_plan(Request(paths=paths or (), keyword=keyword), notify)
    with Runner(plan.builds[0].installation, plan.timeout) as runner, progress("Spoiling") as advance:
        spoiling = spoil_cases(plan.cases, runner, advance)
    show(spoiling_report(spoiling, verbose=verbose))
    if spoiling.already_failing + spoiling.refused == len(plan.cases):
        raise EpgateError("nothing was spoiled, since none of these cases has goldens and passes as it is")


@app.command()
def pages(out: Annotated[Path, typer.Argument(metavar="DIR", help="The manual's folder.")] = Path("docs")) -> None:
    """Write the generated pages of the manual: bugs.md, coverage.md, unreported.md and unreported/.

    They say which bug lives in which release, what the corpus covers, and which bugs, such as those of the family
    `hunted`, have no upstream report.

    \b
    Examples:
      epgate corpus pages docs
    """
    from epgate.cli.terminal import notify
    from epgate.common.files import write_atomically
    from epgate.corpus.pages import pages as make_pages

    for name, text in make_pages(bundled.CORPUS).items():
        write_atomically(out / name, text.encode())
        notify(f"Wrote {out / name}")


@app.command()
def download(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: all of them.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: `published` in the cache.")] = None,
) -> None:
    """Make cases of published models from the Hugging Face Hub, with goldens from the reference.

    \b
    Examples:
      epgate corpus download
      epgate corpus download --out published
    """
    from epgate.builds.cache import cache_root
    from epgate.cli.terminal import notify, show
    from epgate.common.suggest import chosen
    from epgate.corpus.published import PUBLISHED, write_published
    from epgate.reports import shell
    from epgate.reports.text import Line

    folder = out or cache_root() / "published"
    wanted = chosen("published model", names or [], [published.name for published in PUBLISHED])
    for published in PUBLISHED:
        if published.name in wanted:
            write_published(published, folder, notify)
    show([Line(f"Run them with: {shell.join(['epgate', 'run', str(folder)])}")])


def _families(typed: list[str] | None) -> list[str]:
    from epgate.common.suggest import chosen
    from epgate.recipes.catalog import family_names

    return chosen("family", [Path(name).name for name in typed or ()], family_names())
