"""Moved to `epgate.model`."""

from epgate.model.graph import reads
from epgate.model.text import attribute_text, graph_lines, tensor_text, type_text

__all__ = ["attribute_text", "graph_lines", "reads", "tensor_text", "type_text"]
