"""Keeps the committed corpus equal to what its recipes give."""
