"""Attention at real lengths and head sizes."""
