"""Runs cases on a build, in a process of its own that may crash or hang without taking the run with it."""
