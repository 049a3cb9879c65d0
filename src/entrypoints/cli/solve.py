from argparse import Namespace

from autopr_shell.flows.named_issue import Solved, solve_issue
from autopr_shell.progress import Progress
from entrypoints.cli.context import caller_of, warn_if_unattended
from entrypoints.cli.create import publish_and_show
from entrypoints.cli.generate import show_proposal
from entrypoints.console import report


def run(args: Namespace) -> None:
    warn_if_unattended(args)
    show_or_publish(args, solve_issue(caller_of(args), args.issue, args.out))


def show_or_publish(args: Namespace, solved: Solved) -> None:
    if args.create:
        publish_and_show(args, solved.proposal, always_ask=True)
    else:
        show_proposal(solved.proposal, as_json=args.json, folder=solved.folder, transcript=solved.transcript)
        report(Progress("save", "That was a dry run. `autopr create` publishes it."))
