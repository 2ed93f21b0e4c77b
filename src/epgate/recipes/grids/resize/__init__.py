"""Resize at the sizes of real images and feature maps."""
