"""StringNormalizer."""

from collections.abc import Callable, Sequence

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.tensors.values import Array

_HEEDS_CASE = Dissent(
    "Where the case stays as it is, the stock op heeds it in stop words.",
    lambda call: (
        call.attributes.get("case_change_action", "NONE") == "NONE" and not call.attributes.get("is_case_sensitive")
    ),
)


@op("StringNormalizer", dissents=[_HEEDS_CASE])
def string_normalizer(
    x: Array,
    *,
    case_change_action: str = "NONE",
    is_case_sensitive: int = 0,
    stopwords: Sequence[str] = (),
    locale: str = "",
) -> Array:
    """Drops the stop words, and then changes the case. If nothing is left, one empty string is."""
    folded: Callable[[str], str] = str if is_case_sensitive else str.lower
    changes: dict[str, Callable[[str], str]] = {"NONE": str, "LOWER": str.lower, "UPPER": str.upper}
    kept = [changes[case_change_action](word) for word in x.flat if folded(word) not in map(folded, stopwords)]
    return np.array(kept or [""], object).reshape(*x.shape[:-1], -1)
