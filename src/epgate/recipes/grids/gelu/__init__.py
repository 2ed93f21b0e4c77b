"""Gelu at the lengths where its kernels change their path or split their work."""
