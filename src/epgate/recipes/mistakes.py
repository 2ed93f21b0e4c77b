"""Cases that must be refused. Each is a valid case, its twin, with a mistake in the inputs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from onnx import helper

from epgate.model.declare import declare_inputs
from epgate.recipes.data import Data, as_array
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations.edits import array_of

_PULLS = "https://github.com/microsoft/onnxruntime/pull"


@dataclass(frozen=True)
class Mistake:
    """Inputs that the spec does not allow, in place of the valid ones of the same names."""

    name: str
    clause: str
    """What is wrong, to follow "when"."""
    inputs: Mapping[str, Data]
    fixed_by: int | None = None


def mistake(name: str, clause: str, *, fixed_by: int | None = None, **inputs: Data) -> Mistake:
    return Mistake(name, clause, inputs, fixed_by)


def with_mistakes(
    name: str,
    subject: str,
    nodes: str,
    inputs: Mapping[str, Data],
    *mistakes: Mistake,
    outputs: str = "y",
    constants: Mapping[str, Data] | None = None,
    opset: int = 13,
) -> Iterator[Recipe]:
    """Yields the twin `NAME-valid`, then `NAME-refused-MISTAKE` for each mistake.

    All have one model, whose declared shapes admit every mistake. So the twin shows that the model loads and runs, and
    only a kernel can refuse the others.
    """
    valid = recipe(
        f"{name}-valid",
        f"{subject} runs on valid inputs.",
        f"({', '.join(inputs)}) => ({outputs}) {{ {nodes} }}",
        inputs,
        constants=constants,
        opset=opset,
        about=list(dict.fromkeys(re.findall(r"= (?:com\.microsoft\.)?([A-Z]\w+)", nodes))),
    )
    refused = [_mistaken(valid, f"{name}-refused-{one.name}", subject, one) for one in mistakes]
    _declare(valid, refused)
    yield valid
    yield from refused


def twin_of(name: str) -> str:
    """The name of the valid case that belongs to a refused one."""
    return f"{name.partition('-refused-')[0]}-valid"


def _mistaken(valid: Recipe, name: str, subject: str, made: Mistake) -> Recipe:
    """The refused recipe, which shares the graph of the valid one."""
    feed = dict(valid.feeds[0])
    for key, data in made.inputs.items():
        value = as_array(data, f"{name} {key}")
        if key not in feed or (value.dtype, value.ndim) != (feed[key].dtype, feed[key].ndim):
            raise ValueError(f"{name} must give {key!r} the type and the rank of an input of {valid.name}")
        feed[key] = value
    pulls = () if made.fixed_by is None else (made.fixed_by,)
    return replace(valid, name=name, feeds=(feed,)).stating(
        purpose=f"{subject} is refused when {made.clause}.",
        refused=True,
        fixed_by=pulls,
        upstream=tuple(f"{_PULLS}/{pull}" for pull in pulls),
    )


def _declare(valid: Recipe, refused: Sequence[Recipe]) -> None:
    """Types the shared graph. A refused case has no goldens, so its outputs take their types from the twin's."""
    declare_inputs(valid.graph, [case.feeds[0] for case in (valid, *refused)])
    for output in valid.graph.output:
        golden = array_of(valid, output.name)
        element_type = helper.np_dtype_to_tensor_dtype(golden.dtype)
        output.type.CopyFrom(helper.make_tensor_type_proto(element_type, [None] * golden.ndim))
