"""What `add` is asked for, and what it made."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from epgate.cases.case import DataSet
from epgate.cases.metadata import Metadata
from epgate.vocabulary import DEFAULT_TIMEOUT


@dataclass(frozen=True, kw_only=True)
class Order:
    """The options of `add`, as they were typed."""

    model: Path
    out: Path
    force: bool = False
    inputs: Sequence[str] = ()
    fill: bool = False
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
    rtol: float | None = None
    atol: float | None = None
    timeout: float = DEFAULT_TIMEOUT
    python: str | None = None
    config: Path | None = None

    @property
    def case_path(self) -> str:
        """As a word of a command."""
        return os.path.join(os.curdir, self.out) if str(self.out).startswith(("-", "~")) else str(self.out)  # noqa: PTH118


@dataclass
class Added:
    """Filled in as the work goes on."""

    metadata: Metadata
    data_sets: Sequence[DataSet] = ()
    origins: dict[str, str] = field(default_factory=dict)
    """How each generated input was made."""
    assumed: dict[str, int] = field(default_factory=dict)
    """The symbolic dimensions that nobody gave a size."""
    tolerance_basis: str = ""
    agreeing: list[str] = field(default_factory=list)
    warnings: list[Sequence[str]] = field(default_factory=list)
    """Each is its lines."""
