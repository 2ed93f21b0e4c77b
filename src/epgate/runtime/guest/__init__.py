"""The code that runs inside a build's interpreter.

It may import the runtime, NumPy 1 or 2, and its own modules by relative imports, and must run on Python 3.8.
"""
