from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from autopr_core.github.issues import render_issue
from autopr_shell.subjects import read_issue
from entrypoints.console import show, show_json


def run(args: Namespace) -> None:
    issue = read_issue(args.issue, Path.cwd())
    if args.json:
        show_json(asdict(issue))
    else:
        show(render_issue(issue))
