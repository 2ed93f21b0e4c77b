"""The kernels that a build registers. Each is one line of text, such as `ai.onnx Gather 11-12 T:0=float Tind:1=int64`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

ONNX = "ai.onnx"
PINNED_FILE = Path(__file__).with_suffix(".txt")


class Constraint(NamedTuple):
    place: int
    """The first input that has the type or, from -1 down, the first output."""
    types: tuple[str, ...]
    """As ONNX names them: `float`, `seq(int64)`."""


@dataclass(frozen=True)
class Kernel:
    domain: str
    op: str
    first: int
    last: int | None
    """None for a kernel that serves its op until the op changes."""
    constraints: Mapping[str, Constraint]

    @classmethod
    def parse(cls, line: str) -> Self:
        domain, op, versions, *words = line.split()
        first, last = versions.split("-")
        constraints = {}
        for word in words:
            key, _, types = word.partition("=")
            name, _, place = key.rpartition(":")
            constraints[name] = Constraint(int(place), tuple(types.split("|")))
        return cls(domain, op, int(first), int(last) if last else None, constraints)

    @property
    def versions(self) -> str:
        """As ORT's own list of kernels has them: `13+`, `7-12` or `13`."""
        if self.last is None:
            return f"{self.first}+"
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"

    def spans(self, opset: int) -> bool:
        return self.first <= opset and (self.last is None or opset <= self.last)


def by_op(lines: Iterable[str]) -> dict[tuple[str, str], list[Kernel]]:
    """The kernels of each domain and op."""
    found: dict[tuple[str, str], list[Kernel]] = {}
    for kernel in map(Kernel.parse, lines):
        found.setdefault((kernel.domain, kernel.op), []).append(kernel)
    return found


@cache
def pinned_kernels() -> dict[tuple[str, str], list[Kernel]]:
    """Those of the pinned release's CPU provider on x86, for which the grid `kernels` has cases."""
    return by_op(PINNED_FILE.read_text("utf-8").splitlines())
