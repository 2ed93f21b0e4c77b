"""What `add` made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from epgate.cases.case import DataSet
from epgate.cases.metadata import Metadata


@dataclass
class Added:
    """The facts about a new case, which each step of `add` fills in."""

    out: Path
    seed: int
    next_command: str
    metadata: Metadata
    data_sets: Sequence[DataSet] = ()
    origins: dict[str, str] = field(default_factory=dict)
    """How each generated input was made."""
    assumed: dict[str, int] = field(default_factory=dict)
    """The symbolic dimensions that nobody gave a size."""
    tolerance_basis: str = ""
    agreeing: list[str] = field(default_factory=list)
    warnings: list[Sequence[str]] = field(default_factory=list)
    """The lines of each warning."""
