"""What a person sees: in a terminal, in a pipe, in `--help` and after a slip of the finger."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from epgate.cli import app, terminal
from epgate.reports import shell
from epgate.reports.text import Line, inert, printable
from support import user_cases
from support.command import EPGATE, epgate

needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
pieces = st.sampled_from([*"a1 '\"\\$`!;#[~\n\r\t\x1b\x85\u202e\u200bé", "##[", "$(id)", "\\033"])
words = st.lists(st.lists(pieces, max_size=6).map("".join), min_size=1, max_size=4)


def in_a_terminal(*arguments, **env):
    ours, theirs = os.openpty()
    inherited = {name: value for name, value in os.environ.items() if not re.search("COLOR|^TTY_", name)}
    with subprocess.Popen([*EPGATE, *arguments], stdout=theirs, stderr=theirs, env={**inherited, **env}):
        os.close(theirs)
        seen = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 65536):
                seen += chunk
    os.close(ours)
    return seen.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("env", "bar", "colour"),
    [
        ({"TERM": "xterm"}, True, True),
        ({"TERM": "xterm", "NO_COLOR": "1"}, True, False),
        ({"TERM": "dumb"}, False, False),
    ],
)
def test_a_terminal_gets_what_it_can_show(env, bar, colour):
    user_cases.case(Path("[red]a"), outputs={"y": user_cases.A})
    seen = in_a_terminal("run", "[red]a", **env)
    assert ("1/1" in seen, "\x1b" in seen) == (bar, bar)
    assert bool(re.search(r"\x1b\[(\d+;)*[349]\d[;m]", seen)) == colour
    assert "wrong: [red]a on" in seen
    assert "FAILED" in seen.splitlines()[-1]


@needs_bash
def test_a_pipe_gets_plain_lines_and_commands_that_can_be_pasted():
    user_cases.case(Path("cases/it's\n$(touch x) \x1b[2J ##[a]"), outputs={"y": user_cases.A})
    done = epgate("run", "cases", "--level", "all")
    assert not re.search("[\x1b\r]", done.text)
    for label, code, said in (("repeat: ", 1, "regressions in 1 case"), ("To find the cause: ", 0, "Sub")):
        command = done.stdout.partition(label)[2].splitlines()[0]
        pasted = epgate(f'epgate() {{ {shell.join(EPGATE)} "$@"; }}; {command}', command=["bash", "-c"])
        assert (pasted.code, said in pasted.stdout) == (code, True), pasted.text
    assert not Path("x").exists()


def test_a_long_run_in_a_pipe_reports_now_and_then(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_LINES", -1)
    with terminal.progress("Running") as advance:
        advance(1, 2000)
    assert capsys.readouterr() == ("", "Running: 1 of 2,000\n")


@needs_bash
@given(words)
def test_any_words_come_back_from_a_command(words):
    command = shell.join(["printf", r"%s\0", *words])
    assert command == inert(printable(command))
    assert subprocess.run(["bash", "-c", command], capture_output=True).stdout.decode().split("\0")[:-1] == words


@pytest.mark.parametrize("text", ["::error::a", "a\n  ::stop-commands::b", "a ###[error]", "##VSO[a]", "#\u200b#[a]"])
def test_nothing_printed_is_a_command_to_a_runner(capsys, text):
    terminal.show([Line(text)])
    terminal.notify(text)
    for printed in capsys.readouterr():
        assert not re.search(r"(?im)^\s*::|##(vso)?\[", printed.replace("\u200b", ""))
    assert inert("onnxruntime::Sub #12 [a]") == "onnxruntime::Sub #12 [a]"


def commands(command=None, name="epgate"):
    for word, inner in getattr(command or typer.main.get_command(app), "commands", {}).items():
        yield pytest.param(inner, f"{name} {word}", id=f"{name} {word}")
        yield from commands(inner, f"{name} {word}")


@pytest.mark.parametrize(("command", "name"), list(commands()))
def test_help_has_examples_whose_options_exist(command, name):
    examples = [line for line in command.help.partition("Examples:")[2].splitlines() if line.strip().startswith(name)]
    assert examples
    if not hasattr(command, "commands"):
        options = {option for parameter in command.params for option in parameter.opts}
        assert set(re.findall(r"(?<= )--?[a-z][\w-]*", " ".join(examples))) <= options


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("runn", "Did you mean 'run'?"),
        ("run --buld 1.20.1", "--build"),
        ("corpus list resze", "Did you mean resize?"),
        ("corpus list layernrm/skip-gama-fp16", "Did you mean layernorm/skip-gamma-fp16?"),
        ("corpus list skip-gamma-fp16", "Did you mean layernorm/skip-gamma-fp16?"),
        ("corpus list mine/decodr", "Did you mean mine/Decoder?"),
        ("run mine --build opnvino", "Did you mean openvino?"),
        ("run mine --build 1.20.9", "nearest: 1.20.1, 1.21.0"),
        ("run mine --build 1.20.8..1.20.9", "nearest: 1.20.1, 1.21.0"),
    ],
)
def test_a_slip_suggests_the_nearest(typed, suggested):
    user_cases.case(Path("mine/Decoder"))
    done = epgate(*typed.split())
    assert done.code == 2
    assert suggested in done.stderr
