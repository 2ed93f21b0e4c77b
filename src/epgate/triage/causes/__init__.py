"""Tells whether a failure has the cause of another, or of a known issue."""
