"""The one engine: pytest on the suites, for `epgate run`, `epgate compare`, tox and a plain `pytest suites` alike."""
