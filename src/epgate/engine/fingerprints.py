"""Takes the fingerprint of each pass, by which `compare` tells what moved and which code ran."""

import hashlib
from collections import Counter

from msgspec.structs import replace

from epgate.cases.case import Case
from epgate.common.files import MIB
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Slot, Verdicts
from epgate.model.graph import nodes_in, ops_in
from epgate.results.schema import Fingerprint
from epgate.runner import Runner
from epgate.runtime.optimizers import RULE_SETS, fired_in
from epgate.tensors.distance import digest_of, distance
from epgate.tensors.proto import GraphProto, ModelProto

_LARGEST_MODEL_SAVED = 256 * MIB


def fingerprints(case: Case, verdicts: Verdicts, runner: Runner) -> dict[Slot, Fingerprint]:
    """`verdicts` are those of the check `outputs`. On the CPU, the highest level that passed costs one more session.

    That is `runner`'s, which must not be the one that is judged: its session might take a crash that an earlier case
    has left behind, and so change a verdict.
    """
    found: dict[Slot, Fingerprint] = {}
    by_bits: dict[str, Fingerprint] = {}
    for slot, verdict in verdicts.recorded.items():
        if verdict.outputs is None or case.metadata.refused:
            continue
        if (bits := digest_of(verdict.outputs)) not in by_bits:
            goldens = (data_set.goldens.values() for data_set in case.data_sets)
            by_bits[bits] = Fingerprint(bits, distance(verdict.outputs, goldens).largest)
        is_as_written = slot.level in (None, Level.NONE)
        found[slot] = replace(by_bits[bits], ops=tuple(sorted(ops_in(case.model.graph))) if is_as_written else ())
    for slot in list(found)[-1:] if runner.lane.capabilities.saving else ():
        found[slot] = _seen_again(found[slot], case, slot.level, runner)
    return found


def _seen_again(first: Fingerprint, case: Case, level: Level | None, runner: Runner) -> Fingerprint:
    keeps_graph = case.model_file.stat().st_size < _LARGEST_MODEL_SAVED
    run = runner.run_once(case, Settings(level, log=keeps_graph, keeps_graph=keeps_graph))
    if run.fault:
        return first
    seen = replace(first, unsteady=digest_of(run.outputs) != first.bits)
    if run.optimized is None:
        return seen
    graph = ModelProto.FromString(run.optimized).graph
    fired = tuple(name for name in fired_in(run.log) if name not in RULE_SETS)
    return replace(seen, ops=tuple(sorted(ops_in(graph))), graph=_digest_of(graph), optimizers=fired)


def _digest_of(graph: GraphProto) -> str:
    """Of the nodes, their attributes and what feeds them. Names and the order of nodes are ORT's to choose."""
    makers = {name: (node.op_type, at) for node in nodes_in(graph) for at, name in enumerate(node.output) if name}
    nodes = Counter(
        (
            node.domain,
            node.op_type,
            *map(makers.get, node.input),
            *sorted((a.name, a.i, a.f, a.s, *a.ints, *a.floats, *a.strings, a.t.raw_data) for a in node.attribute),
        )
        for node in nodes_in(graph)
    )
    return hashlib.sha256(repr(sorted(map(repr, nodes.items()))).encode()).hexdigest()[:8]
