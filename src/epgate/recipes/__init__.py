"""Recipes: the code that gives each case of the corpus its graph and its inputs."""
