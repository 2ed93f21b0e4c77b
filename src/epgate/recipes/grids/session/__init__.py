"""Stored weights in the scopes and types that the committed cases leave out."""
