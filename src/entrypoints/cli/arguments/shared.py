"""What the flags of several commands have in common."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path


class Commands:
    def __init__(self, parser: ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
        self.by_name = self._subparsers.choices

    def add(self, name: str, summary: str, *examples: str, has_result: bool = True) -> ArgumentParser:
        parser = self._subparsers.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog="examples:" + "".join(f"\n  autopr {name} {example}".rstrip() for example in examples),
            formatter_class=RawDescriptionHelpFormatter,
        )
        parser.set_defaults(json=False)
        if has_result:
            parser.add_argument("--json", action="store_true", help="print the result as JSON")
        return parser


def whole_number(least: int, most: int = 1_000_000) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return parse


def add_issue(parser: ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument(
        "issue", nargs=nargs, metavar="ISSUE", help="a number, owner/repo#N, a URL or a text file"
    )


def add_env_file(parser: ArgumentParser) -> None:
    parser.add_argument("--env-file", type=Path, metavar="FILE", help="read AUTOPR_* from this file")


def add_publishing(parser: ArgumentParser) -> None:
    parser.add_argument("--draft", action=BooleanOptionalAction, help="open a new pull request as a draft")
    for flag, example in [("label", "NAME"), ("reviewer", "LOGIN"), ("assignee", "LOGIN")]:
        parser.add_argument(f"--{flag}", dest=f"{flag}s", action="append", metavar=example, help="repeatable")
    parser.add_argument("--dry-run", action="store_true", default=None, help="send nothing to GitHub")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask before pushing")
