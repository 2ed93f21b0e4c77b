"""Makes a plain `pytest suites` work in a checkout."""

pytest_plugins = ["epgate.plugin"]
