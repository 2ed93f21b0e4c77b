"""The options of `add`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from epgate.cases.metadata import Rewrite
from epgate.common.vocabulary import DEFAULT_TIMEOUT


@dataclass(frozen=True, kw_only=True)
class AddOptions:
    """Each option as it was typed."""

    model: Path
    out: Path
    force: bool = False
    inputs: Sequence[str] = ()
    fill: bool = False
    allow_constant: bool = False
    refused: bool = False
    session: Sequence[str] = ()
    seed: int = 0
    data_sets: int | None = None
    dims: Sequence[str] = ()
    shapes: Sequence[str] = ()
    ranges: Sequence[str] = ()
    values: Sequence[str] = ()
    goldens_from: str | None = None
    build: str | None = None
    prs: Sequence[str] = ()
    purpose: str = ""
    about: tuple[str, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    """These two are stated only for published models."""
    rtol: float | None = None
    atol: float | None = None
    timeout: float = DEFAULT_TIMEOUT
    python: str | None = None
    config: Path | None = None

    @property
    def case_path(self) -> str:
        """The case's folder, spelled so that a command takes it for a path."""
        return os.path.join(os.curdir, self.out) if str(self.out).startswith(("-", "~")) else str(self.out)  # noqa: PTH118
