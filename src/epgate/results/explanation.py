"""What `explain` finds. Its fields are the keys that it adds to a results file."""

from typing import Annotated

import msgspec

from epgate.common.described import doc
from epgate.common.vocabulary import MODES, Level, Outcome


class KnownBug(msgspec.Struct, frozen=True):
    """A known issue of the bundled corpus whose cases fail alike on the same build."""

    id: Annotated[str, doc("The known issue's name.")]
    reason: Annotated[str, doc("Its cause.")]
    releases: Annotated[str, doc("The releases that have it.")]
    fixed_in: Annotated[str, doc("The first release after those, if there is one.")]
    upstream: Annotated[tuple[str, ...], doc("Its reports.")]


class Explanation(msgspec.Struct, kw_only=True):
    """The keys that `explain` adds."""

    case: Annotated[str, doc("The case's name.")]
    build: Annotated[str, doc("The build's name in `builds`.")]
    check: Annotated[str, doc("The check's name.")]
    level: Annotated[Level | None, doc("The lowest level that fails.")]
    mode: Annotated[str | None, doc("The mode that the failure needs.")] = None
    outcome: Annotated[Outcome, doc("What became of the check.")]
    detail: Annotated[str, doc("What went wrong, or what was measured.")]
    segment: Annotated[str, doc("The segment that was searched in place of the whole model.")] = ""
    optimizers: Annotated[list[str], doc("The fewest whose removal cures it. Empty for a kernel bug.")] = []
    also_cured_by: Annotated[list[str], doc("Other optimizers whose removal cures it.")] = []
    rewrite: Annotated[str, doc("The optimizer that `before` and `after` lie either side of.")] = ""
    before: Annotated[list[str], doc("The lines of the graph that the optimizer `rewrite` replaces.")] = []
    after: Annotated[list[str] | None, doc("Only the lines that differ. None if the optimizer gives no graph.")] = None
    node: Annotated[str, doc("The node that first goes wrong.")] = ""
    op: Annotated[str, doc("That node's operator.")] = ""
    tensor: Annotated[str, doc("The first tensor that goes wrong.")] = ""
    tensor_detail: Annotated[str, doc("How that tensor is wrong.")] = ""
    notes: Annotated[list[str], doc("What was pointed out.")] = []
    golden_in_doubt: Annotated[bool, doc("The reference does not give the case's goldens.")] = False
    known_bug: Annotated[KnownBug | None, doc("The bug that a case of your own seems to show.")] = None
    workarounds: Annotated[list[str], doc("Ways to avoid the failure.")] = []
    script: Annotated[str, doc("Repeats the failure with only onnx, NumPy and onnxruntime.")] = ""
    issue: Annotated[str, doc("Markdown for an upstream report. Empty if it is not located, or reported already.")] = ""

    @property
    def is_of_outputs(self) -> bool:
        """Whether the outputs fail, and not a contract."""
        return self.check in ("outputs", MODES)

    @property
    def is_located(self) -> bool:
        """Whether more is known of wrong values than that they are wrong."""
        is_vague = self.is_of_outputs and self.outcome is Outcome.WRONG and self.level in (None, Level.NONE)
        return not is_vague or bool(self.node or self.mode or self.before)
