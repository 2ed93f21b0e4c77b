"""Ops that move values, on tensors that are large enough for their block copies, tiles and threads."""
