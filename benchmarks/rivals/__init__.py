"""Other ways to put the same cases to ONNX Runtime at four levels. Each exits 0 only if all of them pass."""
