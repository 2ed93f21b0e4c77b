"""An explanation as the text of an upstream issue, under the headings of ONNX Runtime's own form."""

from collections.abc import Iterator, Sequence

from epgate.common.vocabulary import Level, Outcome
from epgate.reports.markup import code, fenced
from epgate.results.explanation import Explanation
from epgate.results.schema import Results
from epgate.runtime.modes import how_it_is_used

_LINES_SHOWN = 30
_SYMPTOMS = {
    Outcome.WRONG: "a wrong result",
    Outcome.ERROR: "an error",
    Outcome.CRASH: "a crash",
    Outcome.TIMEOUT: "a hang",
}


def bug_report(found: Explanation, results: Results) -> str:
    return "\n\n".join(_paragraphs(found, results)) + "\n"


def shortened(lines: Sequence[str]) -> list[str]:
    more = len(lines) - _LINES_SHOWN
    return [*lines[:_LINES_SHOWN], *([f"... and {more:,} more lines; `epgate reduce` makes it small"] * (more > 0))]


def _paragraphs(found: Explanation, results: Results) -> Iterator[str]:
    build, machine = results.builds[0], results.machine
    symptom = _SYMPTOMS.get(found.outcome, "a failure") if found.is_of_outputs else "an unexpected graph"
    culprit = " with ".join(map(code, found.optimizers or filter(None, [found.op]))) or "The model"
    if found.before and found.level is Level.NONE and found.is_of_outputs:
        culprit = f"{culprit}, or a rewrite that cannot be switched off,"
    yield f"## {culprit} gives {symptom}" + (f" when {how_it_is_used(found.mode)}" if found.mode else "")
    yield "### Describe the issue"
    if found.mode:
        yield f"It needs that way of use (the mode `{found.mode}`), and passes in a plain run on one thread."
    if found.level is Level.NONE:
        yield "It fails even with graph optimizations off:"
    else:
        yield f"It fails at `{found.level.in_onnxruntime}`, and not below:" if found.level else "It fails:"
    yield fenced(found.detail)
    if found.after is not None:
        yield f"{code(found.rewrite) if found.rewrite else 'The optimizer'} makes this change:"
        changes = [*(f"- {x}" for x in shortened(found.before)), *(f"+ {x}" for x in shortened(found.after))]
        yield fenced("\n".join(changes), "diff")
    elif found.rewrite:
        yield f"{code(found.rewrite)} fails on this graph:"
        yield fenced("\n".join(shortened(found.before)))
    if found.node:
        yield f"The first tensor that goes wrong is {code(found.tensor)}:" if found.tensor else "This node fails:"
        yield fenced(f"{found.node}\n{found.tensor_detail}".strip())
    if found.notes:
        yield "Notes:"
        yield fenced("\n".join(found.notes))
    if found.workarounds:
        yield f"Workaround: {code(found.workarounds[0])}"
    if found.script:
        yield "### To reproduce"
        yield fenced(found.script, "python")
    yield "### Platform"
    yield code(f"{machine.system}, {machine.cpu} ({' '.join(machine.cpu_features)})")
    yield "### ONNX Runtime Version or Commit ID"
    yield code(f"{build.version} (Python {build.python}, NumPy {build.numpy})")
    yield "### Execution Provider"
    yield code(" ".join([build.provider or build.lane, *(f"{key}={value}" for key, value in build.options.items())]))
