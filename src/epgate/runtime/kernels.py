"""The kernels that a build registers. Each is a line, such as `ai.onnx Gather 11-12 T:0=float Tind:1=int64`."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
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


class KernelKey(NamedTuple):
    """A kernel in one of its types, which is what a case can be said to run."""

    domain: str
    op: str
    versions: str
    type: str

    def __str__(self) -> str:
        return " ".join(self).rstrip()

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*[*text.split(), ""][:4])


class OpKernels:
    """The kernels of one op. A key has a type of the main constraint, and any other that tells kernels apart."""

    def __init__(self, kernels: Sequence[Kernel]) -> None:
        self._kernels = kernels

    def keys(self) -> list[KernelKey]:
        found = (self._key(k, each) for k in self._kernels for each in self._main(k).types)
        return list(dict.fromkeys(found))

    def key_of(self, opset: int, inputs: Sequence[str], outputs: Sequence[str]) -> KernelKey | None:
        """The kernel that serves a node with values of these types, of which an unknown one is empty."""

        def type_at(place: int) -> str:
            return ([*inputs[place:], ""] if place >= 0 else [*outputs[-1 - place :], ""])[0]

        spanning = [kernel for kernel in self._kernels if kernel.spans(opset)]
        newest = max((kernel.first for kernel in spanning), default=0)
        for kernel in (kernel for kernel in spanning if kernel.first == newest):
            main = self._main(kernel)
            stated = type_at(main.place) or (main.types[0] if len(main.types) == 1 else None)
            fits = all(type_at(place) in ("", *types) for place, types in kernel.constraints.values())
            if fits and (stated is not None or not kernel.constraints):
                return self._key(kernel, stated if kernel.constraints and stated else "")
        return None

    def keys_not_in(self, kernel: Kernel, rivals: Sequence[Kernel]) -> Iterator[KernelKey]:
        """A kernel's keys for which none of the rivals takes the same types, in the inputs and the first output."""
        main = self._main(kernel)
        for name in main.types:
            wanted = {each.place: (name,) if each is main else each.types for each in kernel.constraints.values()}
            wanted = {place: types for place, types in wanted.items() if place >= min(-1, main.place)}
            for types in itertools.product(*wanted.values()):
                if not any(_takes(rival, dict(zip(wanted, types, strict=True))) for rival in rivals):
                    yield self._key(kernel, name)
                    break

    def _siblings(self, kernel: Kernel) -> list[Kernel]:
        return [other for other in self._kernels if other.first == kernel.first]

    def _varied(self, kernel: Kernel) -> list[str]:
        """The constraints that have more than one type in this version of the op."""
        siblings = self._siblings(kernel)
        return [
            name
            for name in kernel.constraints
            if len({each for k in siblings if name in k.constraints for each in k.constraints[name].types}) > 1
        ]

    def _main(self, kernel: Kernel) -> Constraint:
        names = self._varied(kernel) or list(kernel.constraints)
        return kernel.constraints[names[0]] if names else Constraint(0, ("",))

    def _key(self, kernel: Kernel, main_type: str) -> KernelKey:
        others = (kernel.constraints[name] for name in self._varied(kernel))
        single = [each.types[0] for each in others if each is not self._main(kernel) and len(each.types) == 1]
        return KernelKey(kernel.domain, kernel.op, kernel.versions, ",".join([main_type, *single]))


def _takes(kernel: Kernel, types: Mapping[int, str]) -> bool:
    """A node of float16 runs on the kernel for float, between Casts."""
    stated = [(types[place], taken) for place, taken in kernel.constraints.values() if place in types]
    return all(name in taken or (name == "float16" and "float" in taken) for name, taken in stated)
