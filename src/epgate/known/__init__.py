"""Known issues: failures that are expected on stated builds, each with its reason."""
