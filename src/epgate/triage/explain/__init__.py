"""`epgate explain`: finds the optimizer, node and tensor behind a failure."""
