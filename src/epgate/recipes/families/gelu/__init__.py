"""Gelu: the op, ONNX Runtime's contrib ops, and the subgraphs that exporters write for it."""
