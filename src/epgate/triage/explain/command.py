"""From a failing case to its level, its optimizer, its node and its tensor."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import onnx

from epgate.cases.case import Case
from epgate.cases.weights import editable
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.model.edits import copy_of
from epgate.model.text import graph_lines, node_line
from epgate.reports.bug_report import bug_report
from epgate.results.explanation import Explanation
from epgate.runner import Runner
from epgate.triage.explain.blame import Blame, blame, without
from epgate.triage.explain.locate import locate
from epgate.triage.explain.script import beyond_a_script, script_for
from epgate.triage.failing_case import FailingCase
from epgate.triage.reference_values import DoubtfulGoldenError, NoReferenceError, Values, reference_values
from epgate.triage.trusted_build import Trusted


def explain(failing: FailingCase, notify: Notify) -> Explanation:
    row, runner, case = failing.row, failing.runner, failing.case
    level = failing.settings[0].level
    found = Explanation(
        case=row.case,
        build=row.build,
        check=row.check,
        level=level,
        mode=row.mode,
        outcome=row.outcome,
        detail=row.detail,
        segment=failing.segment,
    )
    if case.metadata.refused and row.outcome is Outcome.WRONG:
        found.notes.append(
            "The case says that it must be refused, so there is no right value to hold a tensor against."
        )
    elif found.is_of_outputs:
        _explain_outputs(runner, case, failing.settings, found, notify, failing.trusted)
    else:
        _explain_contract(runner, case, found)
    if beyond := beyond_a_script(case):
        found.notes.append(f"No script can pass {beyond}, so the folder of the case must go with a report.")
    found.script = script_for(case, runner.lane, found, failing.settings[0], runner.timeout)
    if case.is_edited and not found.script and not beyond:
        found.notes.append("The segment is too large for a script. `epgate reduce` writes it as a case.")
    found.issue = bug_report(found, failing.results) if found.is_located or case.metadata.refused else ""
    return found


def _explain_outputs(
    runner: Runner, case: Case, failing: Sequence[Settings], found: Explanation, notify: Notify, trusted: Trusted
) -> None:
    settings = failing[0]
    if runner.passes(case, settings):
        raise EpgateError(f"{found.case} failed on {found.build} and then passed, so no experiment on it would hold")
    notify("Switching optimizers off")
    lowest = blame(runner, case, [settings])
    at_every_level = blame(runner, case, failing) if lowest.cure and len(failing) > 1 else lowest
    chosen = at_every_level if at_every_level.cure else lowest
    found.optimizers, found.also_cured_by = list(chosen.cure), list(chosen.others)
    found.workarounds = list(_workarounds([each.level for each in failing], at_every_level))
    if lowest.cure and not at_every_level.cure:
        found.notes.append(f"That cures it at {settings.level} only. At a higher level, something else fails too.")
    try:
        case = editable(case)
    except FileError as error:
        found.notes.append(f"The graph was not searched: {error}.")
        return
    notify("Looking for the first tensor that goes wrong")
    if lowest.needed:
        found.rewrite = next((name for name in reversed(lowest.needed) if name in lowest.cure), lowest.needed[-1])
        _show_rewrite(runner, case, settings, lowest, found)
    else:
        _show_what_is_always_done(runner, case, settings, found)
    if origin := locate(runner, case, without(settings, lowest.idle), _checked_values(runner, case, found, trusted)):
        own = {name for node in case.model.graph.node for name in (*node.input, *node.output)}
        if origin.tensor and (unchecked := [name for name in origin.node.input[:1] if name not in own]):
            found.notes.append(
                f"It may begin before that: the model has no {unchecked[0]!r} to hold the runtime's against."
            )
        named = f"  # {origin.node.name}" if origin.node.name else ""
        found.node, found.op = node_line(origin.node) + named, origin.node.op_type
        found.tensor, found.tensor_detail = origin.tensor, origin.detail


def _checked_values(runner: Runner, case: Case, found: Explanation, trusted: Trusted) -> list[Values] | None:
    if case.metadata.refused:
        return None
    try:
        values, lender = reference_values(case, runner.timeout, trusted)
    except DoubtfulGoldenError as doubt:
        found.golden_in_doubt = True
        doubted = "golden" if found.outcome is Outcome.WRONG else "inputs and the golden"
        found.notes.append(f"Check the {doubted} before you blame the build: {doubt}.")
    except NoReferenceError as error:
        found.notes.append(f"The goldens were not checked: {error}.")
        if found.level in (None, Level.NONE) and found.outcome is not Outcome.WRONG:
            found.notes.append(
                "The model may only be slow: try a longer --timeout."
                if found.outcome is Outcome.TIMEOUT
                else "Nothing shows that the model and its inputs are valid, so the build may be right to refuse them."
            )
        elif found.level in (None, Level.NONE):
            found.notes.append("To find the node, name a build that passes the case, with --passes-on.")
    else:
        if lender:
            ops, label = ", ".join(sorted(set(lender.lent.values()))), lender.runner.installation.label
            found.notes.append(f"The reference lacks {ops}, so those values are from {label} at level none.")
        return values
    return None


def _show_rewrite(runner: Runner, case: Case, settings: Settings, blamed: Blame, found: Explanation) -> None:
    """Records the graph without and with the blamed optimizer. Idle ones are off, so that is all the difference."""
    before = runner.optimize_once(case, without(settings, [*blamed.idle, found.rewrite])).model or case.model
    after = runner.optimize_once(case, without(settings, blamed.idle)).model
    _show_difference(before, after, found)


def _show_what_is_always_done(runner: Runner, case: Case, settings: Settings, found: Explanation) -> None:
    """Records the nodes that the runtime drops whatever is switched off, since the next kernel may be innocent."""
    if after := runner.optimize_once(case, without(settings, runner.optimizers)).model:
        ops = {node.op_type for node in case.model.graph.node} - {node.op_type for node in after.graph.node}
        if gone := sorted(ops - {"Constant"}):
            _show_difference(case.model, after, found)
            found.notes.append(
                f"With every optimizer off, {' and '.join(gone)} is still rewritten, which may be the cause."
            )


def _show_difference(before: onnx.ModelProto, after: onnx.ModelProto | None, found: Explanation) -> None:
    old, new = _lines(before), _lines(after) if after else []
    same = {*old} & {*new} | {line for line in (*old, *new) if after and line.startswith(("input ", "output "))}
    found.before = [line for line in old if line not in same]
    found.after = [line for line in new if line not in same] if after else None


def _lines(model: onnx.ModelProto) -> list[str]:
    """The graph as text, without default attributes, which ONNX Runtime writes out once it has changed a graph."""
    plain, opsets = copy_of(model), {opset.domain: opset.version for opset in model.opset_import}
    for node in plain.graph.node:
        with suppress(onnx.defs.SchemaError):
            schema = onnx.defs.get_schema(node.op_type, opsets.get(node.domain, 1), node.domain)
            defaults = [attribute.default_value for attribute in schema.attributes.values()]
            for attribute in [attribute for attribute in node.attribute if attribute in defaults]:
                node.attribute.remove(attribute)
    return list(graph_lines(plain.graph))


def _explain_contract(runner: Runner, case: Case, found: Explanation) -> None:
    found.notes.append(f"Its plain outputs are right. What fails is the check `{found.check}`.")
    if found.check == "rewrites" and not (optimized := runner.optimize_once(case, Settings(found.level))).fault:
        found.before, found.after = list(graph_lines(case.model.graph)), list(graph_lines(optimized.graph))


def _workarounds(levels: Sequence[Level | None], blamed: Blame) -> Iterator[str]:
    if blamed.cure:
        yield f"InferenceSession(model, disabled_optimizers={list(blamed.cure)!r})"
    if levels[0] is not None:
        for level in [level for level in Level if level not in levels][-1:]:
            yield f"options.graph_optimization_level = GraphOptimizationLevel.{level.in_onnxruntime}"
