"""What `scripts/bench` runs. docs/development.md has the method and the figures."""
