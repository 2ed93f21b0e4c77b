"""Shape tensors, fed or computed, and the ops that take them."""
