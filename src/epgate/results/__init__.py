"""The results of a run: the one thing that every report and every comparison is made from."""
