"""Queries and edits of a model. `graph` and `text` are on the gate's path, and so import neither onnx nor onnx-ir.

Graphs stay protos: onnx-ir drops sparse initializers, and refuses sparse attributes and maps, all of which cases hold.
"""
