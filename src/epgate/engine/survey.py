"""Finds out which kernels ran a case, and which optimizers changed it."""

from collections import Counter
from collections.abc import Iterator, Mapping

import msgspec
import onnx

from epgate.cases.case import Case
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.guest.protocol import Settings
from epgate.judging.placement import was_taken
from epgate.judging.verdict import Verdicts
from epgate.model.graph import graphs_in, nodes_in, ops_in
from epgate.results.schema import BuildRecord, CaseRecord, Use
from epgate.runner import Runner
from epgate.runtime.answers import Optimized
from epgate.runtime.kernels import ONNX, KernelKey, OpKernels, by_op, pinned_kernels
from epgate.runtime.optimizers import RULE_SETS, RULES, fired_in

_RAN_TO_ITS_END = {Outcome.PASS: Use.PASSED, Outcome.WRONG: Use.FAILED}


class Survey:
    """Of one build."""

    def __init__(self, runner: Runner, build: BuildRecord) -> None:
        self.runner, self._is_the_cpu = runner, build.provider == CPU_PROVIDER
        own = by_op(build.kernels) if self._is_the_cpu else {}
        self._kernels = {name: OpKernels(kernels) for name, kernels in (own or pinned_kernels()).items()}

    def added_to(self, record: CaseRecord, case: Case, verdicts: Verdicts) -> CaseRecord:
        """`verdicts` are those of the check `outputs`. A session that did not run to its end shows nothing."""
        outcomes = {slot.level: verdict.outcome for slot, verdict in verdicts.recorded.items()}
        if case.metadata.refused or any(verdict.too_new for verdict in verdicts.recorded.values()):
            return record
        if not self._is_the_cpu:
            return msgspec.structs.replace(record, kernels=self._on_a_provider(case, outcomes))
        kernels: dict[str, Use] = {}
        optimizers: dict[str, Use] = {}
        for level, outcome in outcomes.items():
            if (use := _RAN_TO_ITS_END.get(outcome)) is None:
                continue
            optimized = self.runner.optimize_once(case, Settings(level, log=True))
            fired = fired_in(optimized.log)
            for found, names in ((kernels, self._run_in(optimized, case)), (optimizers, fired)):
                found |= {name: use for name in map(str, names) if found.get(name) is not Use.FAILED}
            if level is Level.EXTENDED and not {*fired}.isdisjoint(RULE_SETS):
                optimizers |= dict.fromkeys(self._rules_behind(optimized, case), use)
        return msgspec.structs.replace(record, kernels=kernels, optimizers=optimizers)

    def _run_in(self, optimized: Optimized, case: Case) -> Iterator[KernelKey]:
        """A session runs every node of its main graph. Of its subgraphs, the profiler tells."""
        if optimized.fault or optimized.model is None:
            return
        ran = ops_in(optimized.graph)
        if len(list(graphs_in(optimized.graph))) > 1:
            placement = self.runner.run_once(case, Settings(optimized.level, is_profiled=True)).placement
            ran = {*placement.here} if placement else set()
        nodes = list(_typed_nodes(optimized.model))
        if any(outputs[:1] == [""] for *_, outputs in nodes):  # ORT saves the types of tensors alone
            nodes = list(_typed_nodes(_inferred(optimized.model)))
        for node, opset, inputs, outputs in nodes:
            kernels = self._kernels.get((node.domain or ONNX, node.op_type))
            if node.op_type in ran and kernels and (key := kernels.key_of(opset, inputs, outputs)):
                yield key

    def _rules_behind(self, optimized: Optimized, case: Case) -> Iterator[str]:
        """The log names no rule. One has changed the graph if that is another without it."""
        held = ops_in(case.model.graph)
        for rule in (rule for rule, ops in RULES.items() if not held.isdisjoint(ops.split())):
            without = self.runner.optimize_once(case, Settings(optimized.level, disabled=(rule,)))
            if not without.fault and _census(without) != _census(optimized):
                yield rule

    def _on_a_provider(self, case: Case, outcomes: Mapping[Level | None, Outcome]) -> dict[str, Use]:
        """Only the model as it is written counts, so that ORT has folded nothing away before the provider."""
        run = self.runner.run_once(case, Settings(Level.NONE))
        outcome = outcomes.get(run.level)
        is_right = outcome in (Outcome.PASS, Outcome.FALLBACK)
        if outcome is Outcome.UNSUPPORTED:  # the message may not say which op is missing
            return {str(key): Use.LEFT for key, _ in self._as_written(case) if key.op in case.metadata.about}
        found: dict[str, Use] = {}
        for key, is_in_a_subgraph in self._as_written(case) if not run.fault else ():
            is_named = run.placement is not None and key.op in run.placement.here
            if not was_taken(key.op, run.placement, case):
                found[str(key)] = Use.LEFT
            elif is_named or not is_in_a_subgraph:  # or nothing tells whether its branch ran
                found[str(key)] = Use.PASSED if is_right else Use.FAILED
        return found

    def _as_written(self, case: Case) -> Iterator[tuple[KernelKey, bool]]:
        """A provider that compiles has no kernels, so its nodes go by the versions of the CPU's."""
        model = _inferred(case.model)
        for node, opset, inputs, outputs in _typed_nodes(model):
            name = node.domain or ONNX, node.op_type
            key = self._kernels[name].key_of(opset, inputs, outputs) if name in self._kernels else None
            if node.op_type != "Constant":
                yield key or KernelKey(*name, str(opset), (inputs or outputs)[0]), node not in model.graph.node


def _inferred(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model with the types that ONNX can infer, or as it is if ONNX finds fault with it."""
    try:
        return onnx.shape_inference.infer_shapes(model.SerializeToString())
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        return model


def _census(optimized: Optimized) -> Counter[str]:
    return Counter(node.op_type for node in nodes_in(optimized.graph))


def _typed_nodes(model: onnx.ModelProto) -> Iterator[tuple[onnx.NodeProto, int, list[str], list[str]]]:
    """Each node with its opset, and the types of its inputs and outputs. An unknown type is empty."""
    opsets = {each.domain or ONNX: each.version for each in model.opset_import}
    types: dict[str, str] = {}
    for graph in graphs_in(model.graph):
        types |= {tensor.name: _element(tensor.data_type) for tensor in graph.initializer}
        types |= {
            value.name: _name_of(value.type)
            for value in (*graph.value_info, *graph.input, *graph.output)
            if value.HasField("type")
        }
    for node in nodes_in(model.graph):
        inputs, outputs = ([types.get(name, "") for name in names] for names in (node.input, node.output))
        yield node, opsets.get(node.domain or ONNX, 1), inputs, outputs


def _element(code: int) -> str:
    return str(onnx.TensorProto.DataType.Name(code)).lower() if code else ""


def _name_of(stated: onnx.TypeProto) -> str:
    """As a kernel's constraint has it."""
    match stated.WhichOneof("value"):
        case "sequence_type":
            return f"seq({_name_of(stated.sequence_type.elem_type)})"
        case "optional_type":
            return f"optional({_name_of(stated.optional_type.elem_type)})"
        case "map_type":
            return f"map({_element(stated.map_type.key_type)},{_name_of(stated.map_type.value_type)})"
        case "sparse_tensor_type":
            return f"sparse_tensor({_element(stated.sparse_tensor_type.elem_type)})"
    return _element(stated.tensor_type.elem_type)
