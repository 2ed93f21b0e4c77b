"""Ops whose output shapes depend on the data, with thousands of values."""
