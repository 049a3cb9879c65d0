from argparse import Namespace
from pathlib import Path

from autopr_shell.flows.locate import map_repository
from autopr_shell.index.snapshot import open_snapshot
from autopr_shell.subjects import named_repository
from entrypoints.console import report, show, show_json


def run(args: Namespace) -> None:
    snapshot = open_snapshot(named_repository(args.repo, Path.cwd(), report), args.rev, report)
    drawn = map_repository(snapshot, args.tokens)
    if args.json:
        show_json({"commit": snapshot.commit, "map": drawn})
    else:
        show(drawn)
