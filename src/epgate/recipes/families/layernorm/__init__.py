"""Layer normalization: the ops, their skip forms, and the spelled-out graphs that get fused into them."""
