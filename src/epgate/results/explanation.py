"""What `explain` finds. Its fields are the keys that it adds to a results file."""

import msgspec

from epgate.common.vocabulary import Level, Outcome


class Explanation(msgspec.Struct, kw_only=True):
    case: str
    build: str
    check: str
    level: Level | None
    """The lowest that fails."""
    outcome: Outcome
    detail: str
    optimizers: list[str] = []
    """The fewest whose removal cures it at every level. Empty for a kernel bug."""
    also_cured_by: list[str] = []
    rewrite: str = ""
    """The optimizer that `before` and `after` lie either side of."""
    before: list[str] = []
    after: list[str] | None = None
    """Only the lines that differ. None if the optimizer gives no graph."""
    node: str = ""
    op: str = ""
    tensor: str = ""
    """The first that goes wrong."""
    tensor_detail: str = ""
    notes: list[str] = []
    golden_in_doubt: bool = False
    """The reference does not give the case's goldens."""
    workarounds: list[str] = []
    script: str = ""
    """Repeats the failure with only onnx, NumPy and onnxruntime."""
    issue: str = ""
    """Markdown for an upstream report."""
