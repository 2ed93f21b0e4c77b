"""What each case of a corpus holds, executes and has rewritten on the pinned release. `corpus index` writes it.

A build under test cannot tell that: an optimizer that it has lost would change no case, and so select none.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from epgate.common.files import MIB
from epgate.common.spelling import load

FILE_NAME = "epgate-index.json"


class Exercised(NamedTuple):
    ops: frozenset[str]
    optimizers: frozenset[str]


class Index(msgspec.Struct, frozen=True):
    release: str = ""
    optimizers: tuple[str, ...] = ()
    """All that the release has."""
    kernels: tuple[str, ...] = ()
    """Those that some case ran."""
    cases: dict[str, str] = {}
    """Of each case, `OP OP | OPTIMIZER OPTIMIZER`."""

    def of(self, case: str) -> Exercised | None:
        if case not in self.cases:
            return None
        ops, _, optimizers = self.cases[case].partition("|")
        return Exercised(frozenset(ops.split()), frozenset(optimizers.split()))


@cache
def read_index(corpus: Path) -> Index:
    """A corpus without the file has an empty index."""
    return load(corpus / FILE_NAME, Index, 64 * MIB) if (corpus / FILE_NAME).exists() else Index()


def encode_index(
    release: str, optimizers: Iterable[str], kernels: Iterable[str], cases: Mapping[str, Exercised]
) -> bytes:
    """One line for each kernel and each case, so that a diff shows what a change exercises."""
    lines = {
        name: f"{' '.join(sorted(each.ops))} | {' '.join(sorted(each.optimizers))}".strip(" |")
        for name, each in sorted(cases.items())
    }
    index = Index(release, tuple(optimizers), tuple(kernels), lines)
    return msgspec.json.format(msgspec.json.encode(index), indent=1) + b"\n"
