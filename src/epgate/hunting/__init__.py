"""`hunt`: differential testing on generated graphs, from the first rough_signature of a failure to a reduced case."""
