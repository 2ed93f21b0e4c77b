"""A repeat command repeats the failure, on any machine."""

import shlex
from pathlib import Path

from epgate.common import bundled
from support.command import epgate, judged

BROKEN_IN_1_20_0 = "layernorm/skip-gamma-fp16"


def repeated(row):
    program, *arguments = shlex.split(row["repeat"])
    assert program == "epgate"
    return epgate(*arguments)


def test_a_case_that_compare_found_broken_fails_again_though_a_known_issue_covers_it():
    done = judged("compare", "1.20.1", "1.20.0", BROKEN_IN_1_20_0, "--quick")
    row = next(row for row in done.rows if row["outcome"] != "pass")
    assert (done.code, row["expected"]) == (1, True)
    assert row["repeat"] in done.text
    assert str(bundled.CORPUS) not in row["repeat"] + row["explain"]
    assert repeated(row).code == 1


def test_a_folder_with_the_name_of_a_bundled_case_is_not_taken_for_it():
    Path(BROKEN_IN_1_20_0).mkdir(parents=True)
    done = judged("run", bundled.CORPUS / BROKEN_IN_1_20_0, "--build", "1.20.0", "--quick")
    assert repeated(next(row for row in done.rows if row["outcome"] != "pass")).code == 1
