"""The check `speed`: times two builds against each other."""
