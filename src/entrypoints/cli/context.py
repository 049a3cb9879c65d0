"""What most commands start from."""

import sys
from argparse import Namespace
from pathlib import Path

from autopr_shell.caller import Caller
from autopr_shell.progress import Progress
from entrypoints.console import ask, report


def caller_of(args: Namespace) -> Caller:
    """Load `--env-file` first, since it may set the cache directory in which a command looks."""
    if env_file := getattr(args, "env_file", None):
        from autopr_shell.settings_env_file import load_env_file  # a run without the flag never needs dotenv

        load_env_file(env_file)
    return build_caller(args)


def build_caller(args: Namespace) -> Caller:
    return Caller(Path.cwd(), report, vars(args), ask)


def warn_if_unattended(args: Namespace) -> None:
    """The question comes after all the work, which is late to learn that nobody is there to answer."""
    if args.create and not (args.yes or sys.stdin.isatty()):
        note = "--create ends with a question, and there is no terminal to answer at. Pass --yes to skip it."
        report(Progress("create", note, warning=True))
