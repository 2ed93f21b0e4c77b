"""Reference ops in plain NumPy, written from the spec. Every module here is loaded.

Floats are computed in float64 and rounded once, unless the spec fixes the precision, so that a golden is the same on
every CPU.
"""
