"""Dynamic quantization: DynamicQuantizeLinear, and the integer products that read it."""
