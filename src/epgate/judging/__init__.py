"""Decides what a run's outcome is."""
