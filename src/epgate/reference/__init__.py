"""The one evaluator that computes goldens: ONNX's reference, with ops of our own written from the spec."""
