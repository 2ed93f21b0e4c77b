"""Graphs with QuantizeLinear and DequantizeLinear, which the optimizer moves, drops or turns into integer ops."""
