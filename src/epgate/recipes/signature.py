"""Moved to `epgate.model`."""

from epgate.model.declare import contradiction, declare_inputs, declare_outputs

__all__ = ["contradiction", "declare_inputs", "declare_outputs"]
