"""`hunt`: differential testing on generated graphs, from the first sighting of a failure to a reduced case."""
