"""What moved between two builds without failing: the bits of a result, an optimized graph, or the package."""

from enum import StrEnum
from typing import Annotated

import msgspec

from epgate.common.described import doc
from epgate.common.vocabulary import Level


class Moved(StrEnum):
    VALUES = "values"
    GRAPH = "graph"


class DriftRow(msgspec.Struct, frozen=True):
    """A case passes on both sides, with other bits in its outputs or another optimized graph."""

    case: Annotated[str, doc("The case's name.")]
    path: Annotated[str, doc("The case's folder.")]
    level: Annotated[Level | None, doc("The graph optimization level, or null where levels do not apply.")]
    what: Annotated[Moved, doc("What moved.")]
    distance: Annotated[float | None, doc("The largest change of a value. Without `ulps`, it is a lower bound.")] = None
    ulps: Annotated[float | None, doc("The same in units in the last place. Only two builds can tell.")] = None
    added: Annotated[tuple[str, ...], doc("The ops that only the candidate's graph has.")] = ()
    removed: Annotated[tuple[str, ...], doc("The ops that only the base's graph has.")] = ()
    shared: Annotated[str, doc("The op or optimizer that it shares with the others of its group.")] = ""
    picks: Annotated[tuple[int, ...], doc("The picks that touch code which the case ran.")] = ()


class Sameness(msgspec.Struct, frozen=True):
    """What is known of the cases that pass on both sides and did not drift."""

    identical: Annotated[int, doc("How many gave the same bits and the same graph.")] = 0
    unknown: Annotated[dict[str, list[str]], doc("Those of which it cannot be told, under the reason.")] = {}


class PackageRow(msgspec.Struct, frozen=True):
    """One difference between the two builds as artifacts."""

    what: Annotated[str, doc("Such as `Requires-Python`, `dependency numpy` or `file capi/libonnxruntime.so`.")]
    base: Annotated[str | None, doc("What the base has, or null if it lacks the thing.")]
    candidate: Annotated[str | None, doc("What the candidate has, or null if it lacks the thing.")]
