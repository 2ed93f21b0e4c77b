"""Integer products and dynamic quantization at real sizes."""
