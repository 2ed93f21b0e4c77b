"""Resize: its rules, modes, layouts and types, alone and next to the ops that it gets rewritten with."""
