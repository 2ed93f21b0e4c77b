"""From a failing case to its level, its optimizer, its node and its tensor."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import onnx

from epgate.cases.case import Case
from epgate.cases.graph import graph_lines, node_line
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.reports.bug_report import bug_report
from epgate.results.explanation import Explanation
from epgate.runner import Runner
from epgate.triage.explain.blame import Blame, blame
from epgate.triage.explain.locate import locate
from epgate.triage.explain.script import beyond_a_script, script_for
from epgate.triage.specimen import copy_of
from epgate.triage.subject import Subject
from epgate.triage.truth import DoubtfulGoldenError, NoTruthError, Values, true_values


def explain(subject: Subject, notify: Notify) -> Explanation:
    row = subject.failures[0]
    found = Explanation(
        case=row.case, build=row.build, check=row.check, level=row.level, outcome=row.outcome, detail=row.detail
    )
    with Runner(subject.build.installation, subject.timeout) as runner:
        if row.check == "outputs":
            _explain_outputs(runner, subject.case, [failure.level for failure in subject.failures], found, notify)
        else:
            _explain_contract(runner, subject.case, found)
    if beyond := beyond_a_script(subject.case):
        found.notes.append(f"No script can pass {beyond}, so the folder of the case must go with a report.")
    found.script = script_for(subject.case, subject.build.installation.lane, found, subject.timeout)
    found.issue = bug_report(found, subject.results)
    return found


def _explain_outputs(
    runner: Runner, case: Case, levels: Sequence[Level | None], found: Explanation, notify: Notify
) -> None:
    if runner.passes(case, Settings(levels[0])):
        raise EpgateError(f"{found.case} failed on {found.build} and then passed, so no experiment on it would hold")
    notify("Switching optimizers off")
    lowest = blame(runner, case, levels[:1])
    at_every_level = blame(runner, case, levels) if lowest.cure and len(levels) > 1 else lowest
    chosen = at_every_level if at_every_level.cure else lowest
    found.optimizers, found.also_cured_by = list(chosen.cure), list(chosen.others)
    found.workarounds = list(_workarounds(runner, levels, at_every_level))
    if lowest.cure and not at_every_level.cure:
        found.notes.append(f"That cures it at {levels[0]} only. At a higher level, something else fails too.")
    try:
        case = case.whole()
    except FileError as error:
        found.notes.append(f"The graph was not searched: {error}.")
        return
    notify("Looking for the first tensor that goes wrong")
    if lowest.needed:
        found.rewrite = next((name for name in reversed(lowest.needed) if name in lowest.cure), lowest.needed[-1])
        _show_rewrite(runner, case, lowest, found)
    else:
        _show_what_is_always_done(runner, case, found)
    if site := locate(runner, case, levels[0], lowest.idle, _truth(runner, case, found)):
        own = {name for node in case.model.graph.node for name in (*node.input, *node.output)}
        if site.tensor and (unchecked := [name for name in site.node.input[:1] if name not in own]):
            found.notes.append(
                f"It may begin before that: the model has no {unchecked[0]!r} to hold the runtime's against."
            )
        named = f"  # {site.node.name}" if site.node.name else ""
        found.node, found.op = node_line(site.node) + named, site.node.op_type
        found.tensor, found.tensor_detail = site.tensor, site.detail


def _truth(runner: Runner, case: Case, found: Explanation) -> list[Values] | None:
    try:
        return true_values(case, runner.timeout)
    except DoubtfulGoldenError as doubt:
        found.golden_in_doubt = True
        doubted = "golden" if found.outcome is Outcome.WRONG else "inputs and the golden"
        found.notes.append(f"Check the {doubted} before you blame the build: {doubt}.")
    except NoTruthError as error:
        found.notes.append(f"The goldens were not checked: {error}.")
        if found.level in (None, Level.NONE) and found.outcome is not Outcome.WRONG:
            found.notes.append(
                "The model may only be slow: try a longer --timeout."
                if found.outcome is Outcome.TIMEOUT
                else "Nothing shows that the model and its inputs are valid, so the build may be right to refuse them."
            )
    return None


def _show_rewrite(runner: Runner, case: Case, blamed: Blame, found: Explanation) -> None:
    """With every optimizer off that has no part in it, the two graphs differ by that one rewrite."""
    before = runner.optimize_once(case, Settings(found.level, [*blamed.idle, found.rewrite])).model or case.model
    after = runner.optimize_once(case, Settings(found.level, blamed.idle)).model
    _show_difference(before, after, found)


def _show_what_is_always_done(runner: Runner, case: Case, found: Explanation) -> None:
    """A runtime drops some nodes whatever is switched off, and then the kernel that comes next is not to blame."""
    if after := runner.optimize_once(case, Settings(found.level, runner.optimizers)).model:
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
    """Without attributes that have their defaults, which ONNX Runtime writes out once it has changed a graph."""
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


def _workarounds(runner: Runner, levels: Sequence[Level | None], blamed: Blame) -> Iterator[str]:
    if blamed.cure:
        yield f"InferenceSession(model, disabled_optimizers={list(blamed.cure)!r})"
    if levels[0] is not None:
        for level in [level for level in Level if level not in levels][-1:]:
            yield f"options.graph_optimization_level = GraphOptimizationLevel.{level.in_onnxruntime}"
