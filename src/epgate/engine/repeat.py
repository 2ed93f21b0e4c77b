"""The commands that a report gives, to repeat a failure or to look into it."""

from collections.abc import Sequence

from msgspec.structs import replace

from epgate.cases.case import CaseFolder
from epgate.common.vocabulary import Level
from epgate.engine.plan import Plan
from epgate.reports import shell
from epgate.results.schema import Row


def with_commands(row: Row, folder: CaseFolder, plan: Plan) -> Row:
    """Gives an assessed row that failed the command that repeats it, and the one that looks into it."""
    if not (row.outcome.is_failure or row.regression or row.expected):
        return row
    subject = [as_typed(folder, plan), "--build", row.build]
    mode = ["--mode", row.mode] if row.mode else []
    check = ["--check", row.check] if row.check != "outputs" else []
    options = [*check, *(mode or (["--level", row.level] if row.level else []))]
    options += ["--ignore-known"] if row.expected or plan.has_other_known_issues else []
    return replace(
        row,
        repeat=row.repeat or command(plan, "run", *subject, *options),
        explain=command(plan, "explain", *subject, *mode) if row.outcome.is_failure else None,
    )


def run_in_order_command(
    plan: Plan, folders: Sequence[CaseFolder], build: str, checks: Sequence[str], *, has_levels: bool
) -> str:
    """Runs the cases in one worker, and at all the levels of this run, since any may have done the harm."""
    levels = plan.levels if has_levels and len(plan.levels) < len(Level) else []
    options = [f"--check={check}" for check in dict.fromkeys(checks)] + [f"--level={level}" for level in levels]
    paths = dict.fromkeys(as_typed(folder, plan) for folder in folders)
    return command(plan, "run", *paths, "--build", build, *options, "-n", "0")


def command(plan: Plan, *words: str) -> str:
    return shell.join(["epgate", *words, *plan.repeated_options])


def as_typed(folder: CaseFolder, plan: Plan) -> str:
    """The `PATH` that names a case. That of a bundled case is its name, which holds on every machine."""
    there = folder.origin or folder.path
    if folder.corpus == plan.bundled_corpus:
        name = folder.name if folder.generated else there.relative_to(folder.corpus).as_posix()
        if not (plan.here / name).exists():
            return name
    path = str(there.relative_to(plan.here) if plan.here in there.parents else there)
    return f"./{path}" if path.startswith(("-", "~")) else path
