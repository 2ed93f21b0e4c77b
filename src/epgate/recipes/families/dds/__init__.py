"""Ops whose output shape depends on the values of their inputs, and the graphs that consume such outputs."""
