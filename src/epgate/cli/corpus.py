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
    from epgate.cases.select import select
    from epgate.cli.terminal import notify, show
    from epgate.corpus.browse import case_listing

    show(list(case_listing(select(paths or [], keyword, config, notify).cases)))


@app.command("show")
def show_case(case: options.OneCase) -> None:
    """Show a case: its purpose, its known issues, its graph and its data.

    \b
    Examples:
      epgate corpus show layernorm/skip-gamma-fp16
      epgate corpus show my-cases/decoder
    """
    from epgate.cases.generated import write_generated
    from epgate.cases.select import select
    from epgate.cli.terminal import notify, show
    from epgate.corpus.browse import case_page
    from epgate.known.file import load_issues

    found = select([case], "", notify=notify).cases
    if len(found) > 1:
        raise FileError(case, f"holds {len(found)} cases; name one, such as {found[0].name}")
    write_generated(found, notify)
    show(case_page(found[0], load_issues([found[0].corpus] if found[0].corpus else [], [])))


@app.command()
def build(
    families: Families = None,
    corpus: Folder = None,
    generated: Annotated[
        bool, typer.Option("--generated", help="Write the generated cases into the cache, and no committed one.")
    ] = False,
) -> None:
    """Write the cases from their recipes. A case that is already right is left alone.

    \b
    Examples:
      epgate corpus build gelu
      epgate corpus build --out my-corpus
      epgate corpus build --generated
    """
    from epgate.cli.terminal import progress, show
    from epgate.corpus.build import build_families, prepare_corpus_folder
    from epgate.recipes.catalog import family_names
    from epgate.reports.text import Line

    if generated and corpus:
        raise EpgateError("--generated writes into the cache, so it cannot go with --out; EPGATE_CACHE moves the cache")
    if generated:
        _build_generated(families)
        return
    names, folder = _families(families, family_names()), corpus or bundled.CORPUS
    prepare_corpus_folder(folder)
    with progress("Building") as advance:
        built = build_families(names, folder, advance)
    show(
        Line(f"{name}: {b.written} written, {b.unchanged} unchanged, {b.removed} removed") for name, b in built.items()
    )
    if problems := sorted(problem for family in built.values() for problem in family.problems):
        raise EpgateError("\n".join(problems))


def _build_generated(families: list[str] | None) -> None:
    from epgate.cases.generated import list_generated, write_generated
    from epgate.cases.grids import grid_families
    from epgate.cli.terminal import notify, progress, show
    from epgate.reports.text import Line

    cases = [case.folder for case in list_generated(_families(families, grid_families()), notify)]
    written = Counter(case.name.partition("/")[0] for case in write_generated(cases, notify, progress))
    sizes = Counter(case.name.partition("/")[0] for case in cases)
    show(Line(f"{name}: {written[name]} written, {size - written[name]} unchanged") for name, size in sizes.items())


@app.command()
def verify(
    families: Families = None,
    corpus: Folder = None,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out the generated cases.")] = False,
) -> None:
    """Check that the cases are what the recipes give, and that our reference ops agree with ONNX's own.

    \b
    Examples:
      epgate corpus verify
      epgate corpus verify resize gelu --quick
    """
    from epgate.cases.grids import find_grids, grid_families
    from epgate.cli.terminal import progress, show
    from epgate.corpus.verify import stray_families, verify_families
    from epgate.recipes.catalog import family_names
    from epgate.reports.text import Line, count

    # The generated cases belong to the bundled corpus alone.
    folder, with_grids = corpus or bundled.CORPUS, [] if quick or corpus else grid_families()
    names = _families(families, sorted({*family_names(), *with_grids}))
    committed, grids = [name for name in names if name in family_names()], find_grids({*names} & {*with_grids})
    with progress("Verifying") as advance:
        verified = verify_families(committed, grids, folder, advance)
    problems = [] if families else stray_families(folder)
    dissents: Counter[tuple[str, str]] = Counter()
    for name, family in verified.items():
        problems += family.problems
        dissents += family.dissents
        sizes = f"{len(family.committed)} cases" + f" and {len(family.generated)} generated" * bool(family.generated)
        show([Line(f"{name}: {sizes}; the stock ops agree in {count(family.agreed, 'evaluation')}")])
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

    plan = make_plan(Request(paths=paths or (), keyword=keyword), notify)
    with progress("Spoiling") as advance:
        spoiling = spoil_cases(plan.cases, plan.builds[0].installation, plan.timeout, advance)
    show(spoiling_report(spoiling, verbose=verbose))
    if spoiling.already_failing + spoiling.refused == len(plan.cases):
        raise EpgateError("nothing was spoiled, since none of these cases has goldens and passes as it is")


@app.command()
def pages(out: Annotated[Path, typer.Argument(metavar="DIR", help="The manual's folder.")] = Path("docs")) -> None:
    """Write the generated pages of the manual, into DIR/generated.

    They say which bug lives in which release and on which lane, what the corpus covers, and which bugs have no upstream
    report.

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
      epgate corpus download minilm resnet18-qdq --out published
    """
    from epgate.adding.published.catalog import PUBLISHED
    from epgate.adding.published.download import add_published
    from epgate.adding.summary import added_report
    from epgate.cli.terminal import notify, progress, show
    from epgate.common.cache import cache_root
    from epgate.common.suggest import chosen
    from epgate.reports import shell
    from epgate.reports.text import Line

    folder = out or cache_root() / "published"
    wanted = chosen("published model", names or [], [published.name for published in PUBLISHED])
    for published in PUBLISHED:
        if published.name in wanted:
            show(list(added_report(add_published(published, folder, notify, progress)))[:-1])
    show([Line(f"Run them with: {shell.join(['epgate', 'run', str(folder)])}")])


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or that of an earlier export.")],
    paths: options.Paths = None,
    keyword: options.Keyword = "",
    passing_on: Annotated[
        str | None, typer.Option(metavar="RELEASE", help="Leave out the cases that are known not to pass on its CPU.")
    ] = None,
    config: options.Config = None,
) -> None:
    """Write cases, generated ones too, for ONNX Runtime's `onnx_test_runner`.

    \b
    Examples:
      epgate corpus export --out exported
      epgate corpus export resize --passing-on 1.32.0 --out exported
    """
    from epgate.cases.select import select_cases
    from epgate.cli.terminal import notify, progress, show
    from epgate.corpus.export import export_cases, known_not_to_pass
    from epgate.reports import shell
    from epgate.reports.text import Line, count, printable, some_of

    cases = select_cases(paths or (), keyword, config, notify)
    with progress("Exporting") as advance:
        left_out = export_cases(cases, out, known_not_to_pass(cases, passing_on) if passing_on else (), advance)
    written = len(cases) - sum(map(len, left_out.values()))
    show(Line(printable(f"Left out {len(names):,} that {why}: {some_of(names, 2)}")) for why, names in left_out.items())
    if not written:
        raise EpgateError("onnx_test_runner can judge none of these cases")
    show(
        [
            Line(
                printable(
                    f"Wrote {count(written, 'case')}. Run them with: {shell.join(['onnx_test_runner', str(out)])}"
                )
            )
        ]
    )


def _families(typed: list[str] | None, names: list[str]) -> list[str]:
    from epgate.common.suggest import chosen

    return chosen("family", [Path(name).name for name in typed or ()], names)


@app.command()
def index(processes: options.Processes = "auto") -> None:
    """Record what each case of the corpus executes on the pinned release, for --op and --optimizer.

    \b
    Examples:
      epgate corpus index
    """
    from epgate.cli.coverage import survey
    from epgate.cli.terminal import notify, progress
    from epgate.corpus.indexing import write_index
    from epgate.engine.gate import Gate
    from epgate.engine.request import Request

    results = survey(Request(paths=[bundled.CORPUS]), Gate(notify, progress, options.process_count(processes)))
    notify(f"Wrote {write_index(results, bundled.CORPUS)}")
