"""Renders results, and reads nothing else."""
