"""Whole networks, as real exporters and the real quantizer write them."""
