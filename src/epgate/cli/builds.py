"""`epgate builds`."""

from typing import Annotated

import typer

from epgate.cli import options
from epgate.common.errors import EpgateError

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def builds(context: typer.Context, config: options.Config = None) -> None:
    """Show which lanes can run here, and list and prune the builds in the cache.

    \b
    Examples:
      epgate builds
      epgate builds prune --unused-for 7
    """
    if context.invoked_subcommand is None:
        list_builds(config)


@app.command("list")
def list_builds(config: options.Config = None) -> None:
    """List the lanes, and the builds in the cache. This is what `epgate builds` does alone.

    \b
    Examples:
      epgate builds list
      epgate builds list --config my-lanes.toml
    """
    from epgate.builds.cache import entries
    from epgate.builds.lane_files import load_lanes
    from epgate.builds.needs import what_is_missing
    from epgate.cli.terminal import show
    from epgate.common.cache import cache_root
    from epgate.reports.text import Line, count, printable, table

    lanes = []
    for lane in load_lanes(config).values():
        missing = what_is_missing(lane)
        debian = lane.debian and f"Debian {lane.debian}"
        pinned = " ".join(lane.command) or debian or lane.build or f"{lane.package} {lane.version}"
        lanes.append([lane.name, pinned, f"no: {missing}" if missing else "yes"])
    show([*table(["lane", "build", "can run here"], lanes), Line()])
    rows: list[list[str | int]] = []
    for entry in entries():
        receipt = entry.receipt()
        state = "ready" if entry.is_intact() else "damaged"
        size, source = (receipt.size // 10**6, receipt.source) if receipt else (0, "")
        rows.append([entry.folder.name, state, size, int(entry.days_unused()), source])
    listing = table(["build", "state", "MB", "days unused", "installed from"], rows) if rows else ()
    show([*listing, Line(printable(f"{count(len(rows), 'build')} in {cache_root()}"))])


@app.command()
def prune(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[BUILD]...", help="A name from the list, or a release.")
    ] = None,
    unused_for: Annotated[
        float, typer.Option(metavar="DAYS", min=0, help="With no BUILD, remove those unused for this long.")
    ] = 30,
    everything: Annotated[bool, typer.Option("--all", help="Remove every build.")] = False,
) -> None:
    """Remove builds from the cache: those named, or else those damaged or long unused.

    \b
    Examples:
      epgate builds prune
      epgate builds prune 1.20.1
      epgate builds prune --all
    """
    from epgate.builds.cache import entries
    from epgate.cli.terminal import notify, show
    from epgate.common.suggest import did_you_mean
    from epgate.reports.text import Line, count

    present = {entry.folder.name: entry for entry in entries()}
    chosen = [] if names else [n for n, e in present.items() if e.days_unused() >= unused_for or not e.is_intact()]
    for name in names or ():
        found = [key for key in present if name == key or f"{key}-".startswith(f"onnxruntime-{name}-")]
        if not found:
            raise EpgateError(f"the cache has no build {name!r}.{did_you_mean(name, present)}")
        chosen += found
    removed = list(present if everything else dict.fromkeys(chosen))
    for name in removed:
        present[name].remove(notify)
    show([*(Line(f"removed {name}") for name in removed), Line(f"{count(len(present) - len(removed), 'build')} left")])
