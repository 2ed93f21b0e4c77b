"""Graphs on which each optimizer and rule must fire, and near misses that it must leave alone."""
