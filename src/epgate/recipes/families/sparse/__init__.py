"""Constants and initializers that are stored as sparse tensors."""
