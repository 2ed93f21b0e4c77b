"""`hunt`: differential testing on generated graphs, from the first sign of a failure to a reduced case."""
