"""What `reduce` made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Size(NamedTuple):
    nodes: int
    outputs: int
    data_sets: int
    values: int


@dataclass(frozen=True)
class Reduction:
    before: Size
    after: Size
    graph: Sequence[str]
    """The lines of what is left."""
    failure: str
    notes: Sequence[str]
    next_command: str
    interrupted: bool
