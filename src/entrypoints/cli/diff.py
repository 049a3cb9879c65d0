from argparse import Namespace

from autopr_shell.flows.saved import last_fix, latest_proposal
from autopr_shell.progress import Progress
from entrypoints.cli.context import caller_of
from entrypoints.cli.generate import show_proposal
from entrypoints.console import report


def run(args: Namespace) -> None:
    caller = caller_of(args)
    proposal, folder = latest_proposal(caller) if args.issue is None else last_fix(caller, args.issue)
    report(Progress("diff", f"From {folder}"))
    show_proposal(proposal, as_json=args.json, folder=folder)
