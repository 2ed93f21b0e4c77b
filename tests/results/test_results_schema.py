"""The published JSON Schema is current, and is true of what the commands write."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from epgate.cli.schema import schema
from epgate.results.comparison_file import KEYS
from epgate.results.coverage import Coverage
from epgate.results.picks import Review
from epgate.results.schema import Results
from support import user_cases
from support.command import ROOT, judged

PUBLISHED = ROOT / "docs" / "results.schema.json"
SCHEMA = json.loads(PUBLISHED.read_text())
FIXED = "layernorm/skip-gamma-fp16"


def test_the_published_schema_is_current(capsys):
    schema()
    Draft202012Validator.check_schema(SCHEMA)
    assert json.loads(capsys.readouterr().out) == SCHEMA, "run: epgate schema > docs/results.schema.json"


def test_every_field_is_described():
    kinds = {"Results": SCHEMA, **SCHEMA["$defs"]}
    fields = [(f"{kind}.{name}", field) for kind in kinds for name, field in kinds[kind].get("properties", {}).items()]
    assert [name for name, field in fields if not field.get("description")] == []


@pytest.mark.parametrize(
    ("command", "key", "field"),
    [
        ("run wrong --shard 1/1 --level all", "results", "outcome"),
        (f"compare 1.20.0 1.20.1 {FIXED} --picks picks.md", "picks", "status"),
        (f"bisect {FIXED} --build 1.20.0 --build 1.20.1", "transitions", "change"),
        ("explain wrong", "optimizers", None),
    ],
)
def test_it_knows_every_key_that_a_command_writes(command, key, field):
    user_cases.case(Path("wrong"), outputs={"y": user_cases.A})
    Path("picks.md").write_text("- #22862\n")
    data = judged(*command.split()).data
    validator = Draft202012Validator({**SCHEMA, "unevaluatedProperties": False})
    validator.validate(data)
    assert not validator.is_valid({**data, key: [{**data[key][0], field: "other"} if field else 1]})


def test_no_key_that_a_command_adds_replaces_one_of_the_run():
    added = {*KEYS.values(), *Review.__struct_fields__, *Coverage.__struct_fields__}
    assert added.isdisjoint(Results.__struct_fields__)
