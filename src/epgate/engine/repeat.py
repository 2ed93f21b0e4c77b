"""The commands that a report gives, to repeat a failure or to look into it."""

from collections.abc import Sequence

from epgate.cases.case import CaseFolder
from epgate.common.vocabulary import Level
from epgate.engine.plan import Plan
from epgate.reports import shell


def run_command(plan: Plan, folder: CaseFolder, build: str, check: str, level: Level | None) -> str:
    options = [*(["--check", check] if check != "outputs" else []), *(["--level", level] if level else [])]
    return command(plan, "run", as_typed(folder, plan), "--build", build, *options)


def run_in_order_command(
    plan: Plan, folders: Sequence[CaseFolder], build: str, checks: Sequence[str], *, has_levels: bool
) -> str:
    """Runs the cases in one worker, and at all the levels of this run, since any may have done the harm."""
    levels = plan.levels if has_levels and len(plan.levels) < len(Level) else []
    options = [f"--check={check}" for check in dict.fromkeys(checks)] + [f"--level={level}" for level in levels]
    paths = dict.fromkeys(as_typed(folder, plan) for folder in folders)
    return command(plan, "run", *paths, "--build", build, *options, "-n", "0")


def explain_command(plan: Plan, folder: CaseFolder, build: str) -> str:
    return command(plan, "explain", as_typed(folder, plan), "--build", build)


def command(plan: Plan, *words: str) -> str:
    return shell.join(["epgate", *words, *plan.repeated_options])


def as_typed(folder: CaseFolder, plan: Plan) -> str:
    """The `PATH` that names a case."""
    there = folder.origin or folder.path
    path = str(there.relative_to(plan.here) if plan.here in there.parents else there)
    return f"./{path}" if path.startswith(("-", "~")) else path
