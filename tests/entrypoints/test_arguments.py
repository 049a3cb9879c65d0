"""What a command line means, and what a wrong one is told."""

import shlex

import pytest

from entrypoints.cli.arguments import parse


@pytest.mark.parametrize(
    "line",
    [
        "9 call it --create",
        "9 --create call it",
        "9 call --create it",
        "--create 9 call it",
        "9 --create -- call it",
    ],
)
def test_revise_takes_a_flag_anywhere(line):
    args = parse(["revise", *line.split()])
    assert (args.command, args.pull, args.instruction, args.create) == ("revise", "9", ["call", "it"], True)


@pytest.mark.parametrize(
    ("line", "code", "expected"),
    [
        ("", 2, "write and test a fix"),
        ("help", 0, "write and test a fix"),
        ("help help", 0, "write and test a fix"),
        ("help solve", 0, "usage: autopr solve"),
        ("slove 1", 2, "Did you mean 'solve'?"),
        ("help slove", 2, "Did you mean 'solve'?"),
        ("xyzzy", 2, "invalid choice"),
        ("revise 9 --craete it", 2, "unrecognized arguments: --craete"),
    ],
)
def test_help_and_suggestions(capsys, line, code, expected):
    with pytest.raises(SystemExit) as stop:
        parse(shlex.split(line))
    printed = capsys.readouterr()
    assert stop.value.code == code
    assert expected in (printed.err if code else printed.out)
