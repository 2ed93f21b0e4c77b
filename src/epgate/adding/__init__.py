"""Turns a user's model into a case. `add.py` holds the steps."""
