"""Grids: recipes that sweep sizes and types. Their cases are written into the cache on first use, and not committed."""
