"""From what a user types after `--build` to an interpreter that has that runtime."""
