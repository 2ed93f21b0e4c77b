"""Values at the edges of each type, in every lane of a vector, wherever ONNX or IEEE 754 fixes the answer."""
