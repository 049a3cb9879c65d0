from argparse import Namespace

from autopr_core.github.status import account
from autopr_shell.flows.named_pull import revise_pull
from autopr_shell.progress import Progress
from entrypoints.cli.context import caller_of, warn_if_unattended
from entrypoints.cli.solve import show_or_publish
from entrypoints.console import report


def run(args: Namespace) -> None:
    warn_if_unattended(args)
    solved = revise_pull(caller_of(args), args.pull, " ".join(args.instruction), args.out)
    report(Progress("describe", account(solved.proposal.facts.responses or ()) + "\n"))
    show_or_publish(args, solved)
