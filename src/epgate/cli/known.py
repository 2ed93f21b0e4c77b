"""`epgate known`."""

from pathlib import Path
from typing import Annotated

import typer

from epgate.cli import options

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@app.callback()
def _known() -> None:
    """List and update the known issues.

    \b
    Examples:
      epgate known list --build 1.20.1
      epgate known update results.json
    """


@app.command("list")
def list_issues(
    build: Annotated[
        str | None, typer.Option("--build", metavar="SPEC", help="Only those of a release, a lane, or LANE@RELEASE.")
    ] = None,
    keyword: Annotated[
        str, typer.Option("-k", metavar="EXPR", help="Only those whose id, reason or cases match.", show_default=False)
    ] = "",
    known: options.Known = None,
    config: options.Config = None,
) -> None:
    """List the known issues of the corpus, and your own.

    \b
    Examples:
      epgate known list --build openvino
      epgate known list -k resize
    """
    from epgate.cli.terminal import show
    from epgate.common import bundled
    from epgate.known.file import load_issues, users_files
    from epgate.known.listing import issue_listing

    show(issue_listing(load_issues([bundled.CORPUS], users_files(known or [], config)), build, keyword))


@app.command()
def update(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A file that `epgate run --json` wrote.")],
    known: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The file to edit. Default: the corpus's own, or your project's."),
    ] = None,
    rerecord: Annotated[
        bool, typer.Option("--rerecord", help="Replace a recorded signature where the case now fails otherwise.")
    ] = False,
    config: options.Config = None,
) -> None:
    """Record a run's failures, add entries for its regressions, and close the ranges that it shows fixed.

    An entry for a failure is written without a reason, and the gate does not accept it until you write one.

    \b
    Examples:
      epgate known update results.json
      epgate known update results.json --known my-issues.toml
    """
    from epgate.cli.terminal import show
    from epgate.known.update import update_issues
    from epgate.reports.text import Line, count, printable, some_of
    from epgate.results.file import read_results

    done = update_issues(read_results(results), known, config, anew=rerecord)
    rows = done.rows
    news = [
        *(
            f"recorded {count(len(cases), 'case')} for {name}: {some_of(sorted(cases), 3)}"
            for name, cases in rows.recorded.items()
        ),
        *(f"narrowed the record of {name}: {some_of(sorted(cases), 3)} passed" for name, cases in rows.cleared.items()),
        *(f"wrote what the provider does not take into {name}, in {file}" for name, file in done.rewritten),
        *(f"closed {name}: now {versions}" for name, versions in done.closed),
        *(f"added {name} to {file}" for name, file in done.added),
        *(f"added {name} to {file}: write its reason there" for name, file in done.need_reasons),
        *(
            f"{name} has another failure recorded for {some_of(sorted(cases), 3)}; if the cause is the same, "
            "delete the new entry and update with --rerecord"
            for name, cases in rows.differing.items()
        ),
    ]
    show(Line(printable(line)) for line in news or ["nothing to add or close"])
