"""Attention and rotary embeddings: the ops of ONNX, and the contrib ops of ONNX Runtime."""
