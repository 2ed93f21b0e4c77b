"""Bugs that `epgate hunt` found, each on the smallest graph that shows it."""
