"""A build that calls a model too new is believed only where its release predates the model."""

from pathlib import Path

import pytest

from epgate.runtime.releases import limits_of, predates
from support.command import judged
from support.faulty_build import faulty_python
from support.user_cases import SUB, case, model


@pytest.mark.parametrize(
    ("version", "opset"),
    [("1.20.1", 21), ("1.21.0", 22), ("1.21.0+cpu", 22), ("1.21.0.dev20250101", 21), ("1.21.1.dev1", 22), ("1.22", 22)],
)
def test_a_development_build_reads_what_the_release_before_it_did(version, opset):
    assert not predates(limits_of(version), model(SUB, opset), "")
    assert predates(limits_of(version), model(SUB, opset + 1), "")


def test_a_release_beyond_the_table_reads_what_the_last_one_does():
    assert limits_of("1.99.0") == limits_of("1.32.0")


@pytest.mark.parametrize("release", ["1.20.1", "cpu"])
def test_the_table_has_the_limits_of_real_releases(release):
    limits = limits_of(judged("run", case(Path("probe")), "--build", release).data["builds"][0]["version"])
    for beyond in (0, 1):
        case(Path(f"cases/opset-{beyond}"), model(SUB, limits.opset + beyond))
        newest = model(SUB)
        newest.ir_version = limits.ir + beyond
        case(Path(f"cases/ir-{beyond}"), newest)
    done = judged("run", "cases", "--build", release, "--level=all")
    assert done.code == 0
    assert [(row["outcome"], row.get("too_new", False)) for row in done.rows] == [
        ("pass", False),
        ("unsupported", True),
    ] * 2


def test_a_build_that_refuses_what_its_release_reads_has_a_regression(tmp_path):
    refusal = (
        "if 'gelu' in str(model): raise RuntimeError('Unsupported model IR version: 7, max supported IR version: 4')"
    )
    python = faulty_python(tmp_path / "build", at_load=refusal)
    done = judged("run", case(Path("mine")), "gelu/hf-erf-opset17", "--build", python, "--check=outputs", "--level=all")
    (row,) = (row for row in done.rows if row["outcome"] != "pass")
    assert (done.code, row["outcome"], row.get("too_new")) == (1, "unsupported", None)
    assert "must read up to IR version" in row["detail"]
