"""The ways in which people use a runtime, and the cases on which each is tried."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.cases.case import Case, CaseFolder
from epgate.cases.metadata import Metadata
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.runtime.traits import Traits

_SPREAD = 0.1
"""The share of a corpus on which a mode runs whatever their traits."""

_FEWEST_OF_A_FAMILY = 8
_BRIEF_REPEAT = 0.002


@dataclass(frozen=True)
class Mode:
    name: str
    summary: str
    """As in "the model is loaded from bytes"."""
    settings: tuple[Settings, ...]
    """A session is made of each. The first that fails gives the mode's verdict."""
    tells: Callable[[Traits], bool]
    """Whether it is likely to show something new on a case."""
    takes: Callable[[Traits], bool]
    """Whether it can run a case at all."""

    def suits(self, lane: Lane) -> bool:
        is_saved = self.settings[0].loading in ("reload", "ort-format")
        can = lane.capabilities
        return can.modes and self.name not in can.but_modes and (can.saving or not is_saved)


def _mode(
    name: str,
    summary: str,
    *changes: dict[str, Any],
    tells: Callable[[Traits], bool] = lambda case: False,
    takes: Callable[[Traits], bool] = lambda case: True,
) -> tuple[str, Mode]:
    return name, Mode(name, summary, tuple(Settings(Level.ALL, mode=name, **each) for each in changes), tells, takes)


def _is_hard_to_save(case: Traits) -> bool:
    return case.has_subgraphs or case.has_strings or case.has_overridable_weights


MODES = dict(
    [
        _mode("defaults", "run with no option given", {"threads": 0}),
        _mode(
            "threads",
            "run over and over on two, three and four threads",
            *({"threads": threads, "repeat_for": 0.3} for threads in (2, 3, 4)),
            tells=lambda case: case.is_large,
        ),
        _mode(
            "bytes",
            "loaded from bytes",
            {"loading": "bytes"},
            tells=lambda case: case.has_subgraphs or (case.has_weights and not case.is_large),
            takes=lambda case: case.can_be_copied or not case.is_onnx,
        ),
        _mode(
            "reload",
            "optimized, saved with external initializers, and loaded again",
            {"loading": "reload"},
            tells=lambda case: _is_hard_to_save(case) or (case.has_weights and case.is_rewritten),
            takes=lambda case: case.is_onnx,
        ),
        _mode(
            "ort-format",
            "optimized, saved in ORT format, and loaded again",
            {"loading": "ort-format"},
            tells=lambda case: _is_hard_to_save(case) or case.has_shape_tensors,
            takes=lambda case: case.can_be_copied,
        ),
        _mode(
            "links",
            "loaded with its weights outside and behind links, as in a model hub's cache",
            {"loading": "links"},
            tells=lambda case: case.has_weights and (case.has_subgraphs or not case.is_large),
            takes=lambda case: case.can_be_copied,
        ),
        _mode(
            "binding",
            "run through IOBinding",
            {"calling": "binding"},
            tells=lambda case: case.may_pass_a_value_through or case.changes_shape,
            takes=lambda case: case.has_plain_tensors_only,
        ),
        _mode(
            "refill",
            "run with its inputs refilled before its outputs are read",
            {"calling": "refill"},
            tells=lambda case: case.may_pass_a_value_through,
        ),
        _mode("no-constant-folding", "optimized without ConstantFolding", {"disabled": ("ConstantFolding",)}),
        _mode(
            "no-transpose-optimizer",
            "optimized without TransposeOptimizer",
            {"disabled": ("TransposeOptimizer", "TransposeOptimizer_CPUExecutionProvider")},
        ),
        _mode(
            "no-nchwc",
            "optimized without NchwcTransformer",
            {"disabled": ("NchwcTransformer",)},
            tells=lambda case: case.has_images and case.is_rewritten,
        ),
    ]
)


def how_it_is_used(mode: str) -> str:
    """A mode in words, for a report."""
    return f"the model is {MODES[mode].summary}"


class ModeChoice(msgspec.Struct, frozen=True):
    """Which modes a run tries, and on which cases."""

    names: tuple[str, ...] = tuple(MODES)
    is_asked_for: bool = True
    """False where they run only by default."""
    named_cases: frozenset[str] = frozenset()
    """Cases of a corpus that the user named one by one. They get every mode that was asked for."""
    family_sizes: dict[str, int] = {}
    """A small family gets a larger share of the spread."""

    def covers(self, folder: CaseFolder, metadata: Callable[[], Metadata], lane: Lane) -> bool:
        """Whether any mode may run on a case, as far as that is known before its model is read."""
        if not (self.names and lane.capabilities.modes):
            return False
        return self.is_asked_for or (lane.name == DEFAULT_LANE and (folder.corpus is not None or metadata().modes))

    def settings_for(self, case: Case, lane: Lane) -> Iterator[Settings]:
        """A corpus is large, so its cases get only the modes that tell or that fall to them, and one brief repeat."""
        traits, folder = Traits(case), case.folder
        if folder.corpus is None or (self.is_asked_for and folder.name in self.named_cases):
            for mode in _possible((MODES[name] for name in self.names), case, traits, lane):
                yield from mode.settings
            return
        picked = (MODES[name] for name in self.names if self._falls_to(name, folder) or MODES[name].tells(traits))
        for mode in _possible(picked, case, traits, lane):
            *others, last = mode.settings
            yield from (each._replace(repeat_for=0) for each in others)
            yield last._replace(repeat_for=min(last.repeat_for, _BRIEF_REPEAT))

    def _falls_to(self, mode: str, folder: CaseFolder) -> bool:
        """Draws by the names alone, so that the draw is the same in every shard and on every machine."""
        size = 0 if folder.generated else self.family_sizes.get(folder.name.partition("/")[0], 0)
        share = max(_SPREAD, _FEWEST_OF_A_FAMILY / size if size else 0)
        return int.from_bytes(hashlib.sha256(f"{mode} {folder.name}".encode()).digest()[:4]) < share * 2**32


def _possible(modes: Iterable[Mode], case: Case, traits: Traits, lane: Lane) -> Iterator[Mode]:
    return (mode for mode in modes if not case.metadata.refused and mode.suits(lane) and mode.takes(traits))
