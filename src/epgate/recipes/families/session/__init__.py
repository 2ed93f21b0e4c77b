"""What a session does around its kernels: loading and saving weights, taking inputs, and returning outputs."""
