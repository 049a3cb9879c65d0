"""Every command and flag. Imports nothing heavy, so that --help is quick."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from typing import NoReturn

from entrypoints.cli.arguments import loops, proposing, reading, serving, setting_up
from entrypoints.cli.arguments.shared import Commands


def parse(words: Sequence[str]) -> Namespace:
    parser, commands = _build()
    if not words:
        parser.exit(2, parser.format_help())
    if words[0] == "help":
        words = [*(word for word in words[1:2] if word != "help"), "--help"]
    if words[0] not in commands and not words[0].startswith("-"):
        from difflib import get_close_matches

        for nearest in get_close_matches(words[0].lower(), [*commands, "help"], n=1):
            parser.error(f"{words[0]!r} is not a command. Did you mean {nearest!r}?")
    if words[0] == "revise" and parser.parse_known_args(words)[1]:
        # argparse ends a list of words at the first flag, and cannot intermix them through a subcommand.
        return commands["revise"].parse_intermixed_args(words[1:], Namespace(command="revise"))
    return parser.parse_args(words)


def build_parser() -> ArgumentParser:
    return _build()[0]


def _build() -> tuple[ArgumentParser, Mapping[str, ArgumentParser]]:
    parser = ArgumentParser(
        prog="autopr",
        description="Turns work into reviewed pull requests.",
        epilog="`autopr help COMMAND` shows a command's flags and examples.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = Commands(parser)
    for group in (proposing, reading, loops, serving, setting_up):
        group.add_to(commands)
    return parser, commands.by_name


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version  # slow, so not for every command

        print(f"autopr {version('autopr')}")
        parser.exit()
