import sys
from argparse import Namespace
from dataclasses import asdict

from autopr_core.proposal import Proposal
from autopr_shell.flows.saved import latest_proposal, load_named_proposal, publish
from autopr_shell.progress import Progress
from entrypoints.cli.context import caller_of
from entrypoints.console import ask, report, show, show_json, show_patch


def run(args: Namespace) -> None:
    if args.folder:
        proposal = load_named_proposal(args.folder)
    else:
        proposal, _ = latest_proposal(caller_of(args))
    publish_and_show(args, proposal)


def publish_and_show(args: Namespace, proposal: Proposal, *, always_ask: bool = False) -> None:
    def confirm(question: str) -> bool:
        if args.yes or not (always_ask or sys.stdin.isatty()):
            return True
        show(f"\n{proposal.title}\n\n{proposal.body}", sys.stderr)
        show_patch(proposal.patch, sys.stderr)
        return ask(question)

    outcome = publish(caller_of(args), proposal, confirm)
    if args.json:
        show_json(asdict(outcome))
    elif outcome.url:
        report(Progress("create", outcome.message))
        show(outcome.url)
    else:
        show(outcome.message)
