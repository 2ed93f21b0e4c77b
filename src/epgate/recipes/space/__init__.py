"""The graphs that recipes and variations span, far more than any corpus holds, for `hunt` to search."""
