"""Turns a recipe into a case: a valid model, and goldens from the reference."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import onnx
from onnx import helper

from epgate.cases.case import DataSet
from epgate.cases.metadata import Metadata
from epgate.common.errors import EpgateError
from epgate.model.declare import contradiction, declare_inputs, declare_outputs
from epgate.model.graph import graphs_in, nodes_in
from epgate.recipes.profiles import with_profiles
from epgate.recipes.recipe import Recipe
from epgate.reference.evaluator import Reference, TracedCall
from epgate.tensors.values import Value

_ML_DOMAIN = "ai.onnx.ml"
_LOWEST_IR_VERSION = 4  # below it, every initializer must be an input as well

# The `rtol` and `atol` of a recipe that states none, by the narrowest float that it computes with. Both tell the
# tanh Gelu from the erf one in 32 bits (4.7e-4 apart), and leave room for another order of summing on another CPU.
_TOLERANCE_IN_32_BITS = (1e-5, 1e-5)
_TOLERANCE_IN_16_BITS = (3e-3, 3e-3)


@dataclass(frozen=True)
class BuiltCase:
    """A case in memory."""

    model: onnx.ModelProto
    data_sets: tuple[DataSet, ...]
    metadata: Metadata
    values: Sequence[Mapping[str, Value]] = ()
    """Every value of the main graph, in each data set."""


def build_case(recipe: Recipe, trace: list[TracedCall] | None = None) -> BuiltCase:
    """Evaluates a recipe on each of its data sets. `trace` collects what our own reference ops did."""
    model = _model_of(recipe)
    if recipe.metadata.refused:
        return _refused_case(recipe, model)
    reference = Reference(model)
    tensors = [reference.tensors(feed, trace) for feed in recipe.feeds]
    goldens = [{output.name: values[output.name] for output in model.graph.output} for values in tensors]
    declare_outputs(model, goldens)
    # The checker refuses the ops that ORT has added to the default domain.
    if all(node.domain or onnx.defs.has(node.op_type, recipe.opset) for node in nodes_in(model.graph)):
        onnx.checker.check_model(model, full_check=True)
    data_sets = _data_sets(recipe, model, goldens)
    metadata = with_profiles(recipe.metadata, model.graph, recipe.feeds)
    return BuiltCase(model, data_sets, _with_tolerance(metadata, tensors[0].values()), tensors)


def build_named(name: str, recipe: Recipe, trace: list[TracedCall] | None = None) -> BuiltCase:
    """Builds a case. An error of the recipe becomes a message that names the case."""
    try:
        return build_case(recipe, trace)
    except Exception as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise EpgateError(f"the recipe of {name} fails: {type(error).__name__}: {error}{cause}") from error


def tensors_of(recipe: Recipe) -> dict[str, Value]:
    """Every value of the main graph in the first data set, for a variation that must know a type or a rank."""
    return Reference(_model_of(recipe)).tensors(recipe.feeds[0])


def _model_of(recipe: Recipe) -> onnx.ModelProto:
    """The model with the lowest IR version that its opset allows, since old releases refuse newer ones."""
    nodes = [node for graph in graphs_in(recipe.graph) for node in graph.node]
    domains = sorted({node.domain for node in nodes} - {""})
    ml_opset = recipe.ml_opset or (5 if any(node.op_type == "TreeEnsemble" for node in nodes) else 3)
    opsets = [("", recipe.opset), *((domain, ml_opset if domain == _ML_DOMAIN else 1) for domain in domains)]
    imports = [helper.make_opsetid(domain, version) for domain, version in opsets]
    ir_version = max(_LOWEST_IR_VERSION, helper.find_min_ir_version_for(imports, ignore_unknown=True))
    model = helper.make_model(recipe.graph, opset_imports=imports, ir_version=ir_version)
    declare_inputs(model.graph, recipe.feeds)
    return model


def _refused_case(recipe: Recipe, model: onnx.ModelProto) -> BuiltCase:
    """Builds a case without goldens. Neither the reference nor ONNX's checker sees its model, which may be invalid."""
    if untyped := [output.name for output in model.graph.output if not output.HasField("type")]:
        raise ValueError(f"it is refused and has no goldens, so the graph must type {', '.join(untyped)}")
    return BuiltCase(model, _data_sets(recipe, model, [{} for _ in recipe.feeds]), recipe.metadata)


def _data_sets(recipe: Recipe, model: onnx.ModelProto, goldens: Sequence[dict[str, Value]]) -> tuple[DataSet, ...]:
    data_sets = tuple(
        DataSet(f"test_data_set_{number}", {i.name: feed[i.name] for i in model.graph.input if i.name in feed}, golden)
        for number, (feed, golden) in enumerate(zip(recipe.feeds, goldens, strict=True))
    )
    _check_consistency(recipe, model, data_sets)
    return data_sets


def _check_consistency(recipe: Recipe, model: onnx.ModelProto, data_sets: Iterable[DataSet]) -> None:
    ops = {node.op_type for graph in graphs_in(model.graph) for node in graph.node}
    if absent := set(recipe.metadata.about) - ops:
        raise ValueError(f"it is about {', '.join(sorted(absent))}, which the graph does not have")
    if unknown := {name for feed in recipe.feeds for name in feed} - {value.name for value in model.graph.input}:
        raise ValueError(f"it feeds {', '.join(sorted(unknown))}, which the graph does not take")
    if unknown := set(recipe.metadata.tolerances) - {value.name for value in model.graph.output}:
        raise ValueError(f"it has a tolerance for {', '.join(sorted(unknown))}, which the graph does not give")
    for data_set in data_sets:
        for declarations, values in ((model.graph.input, data_set.inputs), (model.graph.output, data_set.goldens)):
            for declared in declarations:
                if found := contradiction(declared, values.get(declared.name)):
                    raise ValueError(f"in {data_set.name}, {found}")


def _with_tolerance(metadata: Metadata, values: Iterable[Value]) -> Metadata:
    has_16_bits = any(
        isinstance(value, np.ndarray) and value.itemsize == 2 and value.dtype.name.endswith("float16")
        for value in values
    )
    rtol, atol = _TOLERANCE_IN_16_BITS if has_16_bits else _TOLERANCE_IN_32_BITS
    return msgspec.structs.replace(
        metadata,
        rtol=rtol if metadata.rtol is None else metadata.rtol,
        atol=atol if metadata.atol is None else metadata.atol,
    )
