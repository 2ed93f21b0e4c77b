"""Static quantization at real sizes. Scales are powers of two and zero points even, so every tie is exact."""
