"""Small float graphs that the optimizer fuses or reorders, and near misses that it must leave alone."""
