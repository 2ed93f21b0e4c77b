"""The bundled checks. Each is one function, in a file of `suites/` that has the check's name."""

import runpy
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from epgate.cases.case import Case
from epgate.common import bundled
from epgate.judging.verdict import Verdicts
from epgate.runner import Runner

Suite: TypeAlias = Callable[[Case, Runner, Verdicts], None]


def suite_files() -> dict[str, Path]:
    """Each check, and the file that defines it."""
    return {file.stem.removeprefix("test_"): file for file in sorted(bundled.SUITES.glob("test_*.py"))}


def load_suite(check: str) -> Suite:
    """A check's function, for a caller that does not go through pytest."""
    defined: dict[str, Suite] = runpy.run_path(str(suite_files()[check]))
    return next(function for name, function in defined.items() if name.startswith("test"))
