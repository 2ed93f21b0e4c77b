"""One package per family. Each of its modules that has a function `recipes()` adds cases to it."""
