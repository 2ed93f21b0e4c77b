"""Moved to `epgate.reference.rounding`."""

from epgate.reference.rounding.tolerances import TRIALS, measure, outputs_with_nan, too_wide_for

__all__ = ["TRIALS", "measure", "outputs_with_nan", "too_wide_for"]
