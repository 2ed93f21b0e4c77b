"""Draws one change to a graph."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from epgate.model.graph import ops_in
from epgate.recipes import variations as v
from epgate.recipes.space import edges, neighbours
from epgate.recipes.space.context import Move, MoveContext, NoSuchMoveError, is_float

_NEWEST_OPSET = 23
_TRIES_FOR_A_SEQUEL = 12


def _reader(context: MoveContext) -> Move:
    name = context.one_of(context.inner, lambda value: value.dtype.kind in "fiu")
    # The branch adds, which 8 bits cannot before opset 14. After a contrib op, the checker would not notice.
    can_add = is_float(value := context.array(name)) or value.itemsize >= 4
    in_branch = v.read_in_branch(name) if can_add else v.tapped(name)
    return Move(context.dice.pick([*[v.tapped(name), v.second_reader(name)] * 2, in_branch, v.twin(name)]))


def _source(context: MoveContext) -> Move:
    if context.dice.chance(0.5):
        return Move(v.constant(context.one_of(context.fed)), is_sound=len(context.recipe.feeds) == 1)
    name = context.one_of(context.constants)
    if context.dice.chance(0.7) or not is_float(value := context.array(name)):
        return Move(v.fed(name))
    return Move(v.overridable(name, np.asarray(value * value.dtype.type(2))), is_sound=False)


def _declaration(context: MoveContext) -> Move:
    name = context.one_of(context.fed, lambda value: value.ndim)
    axis = context.dice.below(context.array(name).ndim)
    return Move(context.dice.pick([v.static(), v.symbolic(name), v.symbolic(name, axes=[axis]), v.negative_axes()]))


def _body(context: MoveContext) -> Move:
    # A second Loop would shadow the names of the first, and before opset 11 a Loop must carry a value.
    can_loop = "Loop" not in ops_in(context.recipe.graph) and context.recipe.opset >= 11
    inside = context.dice.pick([v.in_branch, v.in_branch, v.in_loop if can_loop else v.in_branch])
    return Move(inside(own_constants=context.dice.chance(0.4)))


def _opset(context: MoveContext) -> Move:
    """Some ops changed their meaning at 13, and ONNX's stock ones know only the later one."""
    return Move(
        v.at_opset(context.dice.pick(range(max(13, context.recipe.opset + 1), _NEWEST_OPSET + 1))), is_sound=False
    )


def _element_type(context: MoveContext) -> Move:
    scales = [node.input[at] for node in context.recipe.graph.node if node.op_type == "Resize" for at in (1, 2)]
    return Move(v.in_type(context.dice.pick([np.float16, np.float16, np.float64]), keep=scales), is_sound=False)


def _transposes(context: MoveContext) -> Move:
    first = context.one_of(context.fed, lambda value: value.ndim > 1)
    rank = context.array(first).ndim
    perm = v.TO_NCHW if rank == 4 and context.dice.chance(0.5) else context.dice.shuffled(range(rank))
    if context.dice.chance(0.3):
        return Move(v.after_transpose(first, perm))
    return Move(v.between_transposes(first, context.one_of(context.outputs, lambda value: value.ndim == rank), perm))


def _beside(
    where: Callable[[MoveContext], Sequence[str]], kinds: Sequence[neighbours.Neighbour], *, is_sound: bool
) -> "Draw":
    def draw(context: MoveContext) -> Move:
        name = context.one_of(where(context))
        text = context.dice.pick(kinds)(neighbours.Writer(context.array(name), context.recipe.opset, context.dice))
        ops = [op for op in re.findall(r"\$\w+ = (\w+)", text) if op != "Constant"]
        return Move(v.through(name, " and ".join(ops), text), is_sound)

    return draw


def _sequel(context: MoveContext) -> Move:
    """Another recipe takes an output of this one, where it has an input of that type and rank."""
    name = context.one_of(context.outputs, lambda value: value.ndim)
    value = context.array(name)
    for _ in range(_TRIES_FOR_A_SEQUEL):
        title, other = context.another(context.dice)
        for own, theirs in list(other.feeds[0].items())[:1]:
            if (theirs.dtype, theirs.ndim) == (value.dtype, value.ndim):
                return Move(v.feeding(name, other, own), is_sound=False, recipe=title)
    raise NoSuchMoveError


Draw = Callable[[MoveContext], Move]

_ANY = [*neighbours.KEEP_THE_SHAPE, *neighbours.CHANGE_THE_SHAPE]

_MOVES: dict[str, tuple[int, Draw]] = {
    "reader": (8, _reader),
    "source": (7, _source),
    "declaration": (4, _declaration),
    "body": (3, _body),
    "opset": (4, _opset),
    "element type": (4, _element_type),
    "transposes": (5, _transposes),
    "detour": (6, _beside(lambda s: [*s.fed, *s.constants, *s.inner], neighbours.KEEP_THE_VALUE, is_sound=True)),
    "before": (8, _beside(lambda s: s.fed, _ANY, is_sound=False)),
    "between": (5, _beside(lambda s: s.inner, _ANY, is_sound=False)),
    "after": (12, _beside(lambda s: s.outputs, _ANY, is_sound=False)),
    "sequel": (6, _sequel),
    "attribute": (12, edges.attribute),
    "relative": (3, edges.relative),
    "operands": (4, edges.operands),
    "optional input": (2, edges.optional_input),
    "shape": (14, edges.shape),
    "size": (5, edges.size),
    "integer": (8, edges.integer),
    "number": (4, edges.number),
    "edge values": (6, edges.edge_values),
    "sharing": (2, edges.sharing),
}
_LEAVE_INPUTS_ALONE = ("after", "sequel", "opset", "element type", "source")
_DECK = [kind for kind, (weight, _) in _MOVES.items() for _ in range(weight)]


def draw_move(context: MoveContext) -> Move:
    kind = context.dice.pick(_DECK)
    move = _MOVES[kind][1](context)
    has_bodies = any(attribute.HasField("g") for node in context.recipe.graph.node for attribute in node.attribute)
    if has_bodies and not move.is_sound and kind not in _LEAVE_INPUTS_ALONE:
        raise NoSuchMoveError  # nothing checks what a body is given
    return replace(move, kind=kind)
