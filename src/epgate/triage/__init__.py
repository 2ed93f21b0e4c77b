"""From results to causes."""
