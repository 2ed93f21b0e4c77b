"""Turns a user's model into a case. `add.py` tells the whole story."""
