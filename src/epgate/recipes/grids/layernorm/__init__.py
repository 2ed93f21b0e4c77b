"""Normalizations at real widths."""
