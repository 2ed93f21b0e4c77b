"""Reading a list of picks."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from epgate.common.errors import FileError
from epgate.triage.picks.listing import LIMIT, parse_picks, read_picks

REPO = "https://github.com/microsoft/onnxruntime"
A, B, C = 90001, 90002, 90003

ITEMS = [
    "- #{n}",
    "* #{n}",
    "#{n} needed a manual merge",
    "- (#{n} )",
    f"{REPO}/pull/{{n}}",
    f"  - [Key change] {REPO}/pull/{{n}} (adapted)",
    f"<{REPO}/pull/{{n}}/files#diff-1234>",
    f"1. [[Foo EP] Repair bar (#{{n}}) ]({REPO}/pull/{{n}})",
    f"12. [[Foo EP] Repair #777 of\nbar (#{{n}})]({REPO}/pull/{{n}})",
    f"- [#{{n}}]({REPO}/pull/{{n}}): Repair bar",
    "| 0a1b2c3d4e | #{n} | Repair bar |",
    "| 1234567890 | #{n} | Revert 'Repair bar (#777)' |",
    "| 3 | {n} | Update to 2.28.2 | 2024-11-18 |",
    f"| Repair bar | [#{{n}}]({REPO}/pull/{{n}}) | 0a1b2c3d4e |",
    "Brings over #{n}.",
    "- **Repair bar (#{n})**",
    "1234567 Repair bar for 4096 rows (#{n})",
    "123456 Repair bar (#{n})",
    "a1b2c3d (HEAD -> rel-1.20.1, tag: v1.20.1) Fixes #777: a crash (#{n})",
    'a1b2c3d Revert "Repair bar (#777)" (#{n})',
    "a1b2c3d [TensorRT EP] Exclude DDS ops from running on TRT (#{n})",
    "- #{n} Exclude ops that are not needed",
    "- #{n} Removed unused code of #777",
    "- [x] microsoft/onnxruntime#{n}",
    "Merge pull request #{n} from someone/fix-1234",
    "PR {n}",
    "{n}",
    "2) {n} Repair bar",
    "0a1b2c3d4e,{n},Repair bar",
    "Repair bar\t{n}\t18/11/2024",
]
NOISE = [
    "",
    "### Description",
    "Picks for 1.20.1, round #2, approved on 2024-11-18 at 10:30.",
    "Date:   Mon Nov 18 10:30:00 2024 -0800",
    "Fixes #777",
    "https://github.com/onnx/onnx/pull/777 and onnx/onnx#778",
    f"{REPO}/issues/777",
    f"{REPO}/commit/1234567",
    "#777 is left out because it conflicts.",
    f"The previous round: {REPO}/pull/777",
    "<!-- For example\n#777 -->",
    "|---|---|",
    "It takes 4096 MB on CUDA 12.4.",
]


@given(
    st.lists(st.tuples(st.integers(10_000, 99_999), st.sampled_from(ITEMS), st.sampled_from(NOISE)), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_mix_of_forms_gives_its_picks_in_order(tmp_path_factory, entries, line_end, encoding):
    text = "\n".join(f"{noise}\n{item.format(n=number)}" for number, item, noise in entries)
    file = tmp_path_factory.getbasetemp() / "picks.md"
    file.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_picks(file).numbers == tuple(dict.fromkeys(number for number, _, _ in entries))


@given(st.lists(st.sampled_from([*"#()[]|~-,:? \n", "](", "not ", "skipped", "fixes ", "word", "7", f" #{A} "])))
def test_a_marked_number_is_a_pick_or_is_reported(pieces):
    text = "".join(pieces)
    numbers, left_out = parse_picks(text)
    assert (A in numbers or any(str(A) in entry.text for entry in left_out)) == (str(A) in text)


@pytest.mark.parametrize("item", ITEMS)
def test_each_form(item):
    assert parse_picks(item.format(n=A))[0] == (A,)


@pytest.mark.parametrize(
    ("text", "picks", "why"),
    [
        (f"9.9.0 picks {A}, {B}", (A, B), None),
        (f"{A},{B} {C}", (A, B, C), None),
        (f"#{A} (CPU), #{B} (GPU) and #{C}", (A, B, C), None),
        (f"Cherry-pick {A} and {B} into rel-9.9.0", (A, B), None),
        (f"a1b2c3d Repair bar (#{A}) (#{B})", (A, B), None),
        (f"- #{A}\n\nThey depend on:\n- #{B}", (A, B), None),
        (f"These were picked without conflicts:\n- #{A}", (A,), None),
        (f"#{A}\nThe following were left out.\n#{B}", (A,), "left out"),
        ("\uff039\uff10001", (A,), None),
        (f"a1b2c3d Repair bar (#{A})\n7654321 Bump the version", (A,), "a commit"),
        (f"pr,title\n{A},Repair bar\nTotal,{B}", (A,), "a total"),
        pytest.param("[]" * 5000 + f"x #{A}", (A,), None, id="brackets"),
        pytest.param(f"#{A} " + "ly" * 60, (A,), None, id="adverbs"),
        (f"9.9.0 picks {A} - {C}", (A, C), "no range"),
        (f"{A}-{C}", (A, C), "no range"),
        (f"#{A}\n#{B}\n#{A}", (A, B), "given again"),
        (f"#{A}\n#{B}\nThis excludes #{B}.", (A,), "left out"),
        (f"Picks #{A}, #{B}, except #{C}", (A, B), "left out"),
        (f"Picks #{A}. #{B} and #{C} were not picked.", (A,), "left out"),
        (f"- #{A}\n- #{B} (not included)\n- ~~#{C}~~", (A,), "left out"),
        (f"- #{A}\n\n### Not included\n\n- #{B}\n\n### Also picked\n- #{C}", (A, C), "left out"),
        (f"Left out: #{B}, #{C}\nPicked: #{A}", (A,), "left out"),
        (f"#{A}\nCould we also take #{B}?", (A,), "asked for"),
        (f"Replaces #{B}. Brings over #{A}", (A,), "referred to"),
        (f"Cherry-pick #{A}, #{B} into rel-9.9 (#{C})", (A, B), "carries the picks"),
        (f"#{A}\nWe talked about {B} yesterday", (A,), "running text"),
        (f"#{A}\n90,002", (A,), "separator"),
        (f"#{A}\n#9000200", (A,), "not the number"),
    ],
)
def test_traps(text, picks, why):
    numbers, left_out = parse_picks(text)
    assert numbers == picks
    assert bool(left_out) == bool(why)
    assert all(why in entry.why for entry in left_out)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "names no pull request"),
        ("Picks approved for 9.9.1.", "names no pull request"),
        (f"{REPO}/commit/0a1b2c3d", "git log --oneline` for them"),
        (f"{REPO}/pulls?q=label%3Arelease%3A9.9", "only a search"),
        ("https://github.com/onnx/onnx/pull/90001", "another repository"),
        ("PK\3\4\0\0 #90001", "is not text"),
        pytest.param("#1\n" * LIMIT, "limit of 1 MiB", id="large"),
        pytest.param("#1 " * 10_000, "line 1 is longer", id="long"),
    ],
)
def test_a_file_with_no_pick_is_refused(content, message):
    Path("picks.txt").write_text(content)
    with pytest.raises(FileError, match=f"picks.txt: .*{message}"):
        read_picks(Path("picks.txt"))
