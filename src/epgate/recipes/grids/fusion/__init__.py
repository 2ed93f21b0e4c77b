"""The float layers of real networks, at sizes that are packed, blocked and split over threads."""
