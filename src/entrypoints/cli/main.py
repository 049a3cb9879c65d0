"""Starts a command."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from entrypoints.cli.arguments import parse


def main(argv: Sequence[str] | None = None) -> NoReturn:
    args = parse(sys.argv[1:] if argv is None else argv)
    from entrypoints.console import guarded, leave  # --help has left by now, without paying for this

    leave(guarded(lambda: import_module(f"entrypoints.cli.{args.command}").run(args), as_json=args.json))


if __name__ == "__main__":
    main()
