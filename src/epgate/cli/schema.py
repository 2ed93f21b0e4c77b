"""`epgate schema`."""


def schema() -> None:
    """Print the JSON Schema of the results file.

    \b
    Examples:
      epgate schema > results.schema.json
    """
    import json

    from epgate.cli.terminal import write
    from epgate.results.json_schema import json_schema

    write(json.dumps(json_schema(), indent=2) + "\n")
