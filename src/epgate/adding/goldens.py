"""Goldens from the reference or from a trusted build, and why there are none."""

import traceback
from collections.abc import Sequence
from dataclasses import replace

import onnx

from epgate.adding.model import all_nodes
from epgate.builds.resolve import Installation
from epgate.cases.case import Case, DataSet
from epgate.common.errors import EpgateError
from epgate.common.progress import Advance
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.judging.placement import fallback_in
from epgate.reference.evaluator import Reference
from epgate.runner import Runner

_LONGEST_MESSAGE = 300


class NoGoldensError(EpgateError):
    """The reference or a build gave no goldens. The message is a sentence without its subject."""


class UnknownOpError(NoGoldensError):
    """The reference cannot load the model, so no other inputs would help."""


def from_reference(model: onnx.ModelProto, data_sets: Sequence[DataSet], advance: Advance) -> list[DataSet]:
    done: list[DataSet] = []
    try:
        reference = Reference(model)
    except Exception as error:  # the evaluator has no error type of its own
        if unknown := _unknown_ops(model):
            raise UnknownOpError(f"does not know {', '.join(unknown)}") from None
        raise UnknownOpError(f"cannot load the model: {_message(error)}") from None
    for data_set in data_sets:
        try:
            done.append(replace(data_set, goldens=reference.outputs(data_set.inputs)))
        except Exception as error:  # an op may raise anything
            raise NoGoldensError(f"fails on {data_set.name}{_at_node(error)}: {_message(error)}") from None
        advance(len(done), len(data_sets))
    return done


def from_build(case: Case, installation: Installation, timeout: float) -> tuple[list[DataSet], str | None]:
    """Returns a build's outputs and what fell back to the CPU. Level `none` keeps optimizers' bugs out of them."""
    with Runner(installation, timeout) as runner:
        run = runner.run_once(case, Settings(Level.NONE))
    if run.fault:
        where = f" ({run.fault.place})" if run.fault.place else ""
        raise NoGoldensError(f"cannot run the model{where}: {run.fault.message[: 3 * _LONGEST_MESSAGE]}")
    names = [output.name for output in case.model.graph.output]
    pairs = zip(case.data_sets, run.outputs, strict=True)
    data_sets = [replace(each, goldens=dict(zip(names, outputs, strict=True))) for each, outputs in pairs]
    fallback = fallback_in(run.placement, case)
    return data_sets, fallback.message if fallback else None


def _unknown_ops(model: onnx.ModelProto) -> list[str]:
    """Lists the ops that the reference lacks. Each is loaded alone, since the evaluator stops at the first."""
    local = {(function.domain, function.name) for function in model.functions}
    unknown = []
    for (domain, op), node in {(node.domain, node.op_type): node for node in all_nodes(model)}.items():
        if (domain, op) in local or any(attribute.HasField("g") for attribute in node.attribute):
            continue
        try:
            Reference(onnx.ModelProto(opset_import=model.opset_import, graph=onnx.GraphProto(node=[node])))
        except Exception as error:  # one node out of its graph may lack much else, such as types
            if isinstance(error, NotImplementedError) or "No implementation" in str(error):
                unknown.append(f"{domain}.{op}" if domain else op)
    return unknown


def _at_node(error: Exception) -> str:
    running = (
        getattr(frame.f_locals.get("self"), "onnx_node", None) for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    nodes = [node for node in running if node is not None]
    node = next((n for n in nodes if not any(a.HasField("g") for a in n.attribute)), nodes[-1] if nodes else None)
    return f", in the {node.op_type} node {node.name or ', '.join(node.output)!r}" if node else ""


def _message(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return " ".join(str(error).split())[:_LONGEST_MESSAGE].rstrip(".") or type(error).__name__
