from argparse import Namespace

from autopr_shell.flows.named_branch import describe_branch
from entrypoints.cli.context import caller_of
from entrypoints.cli.create import publish_and_show


def run(args: Namespace) -> None:
    proposal, _ = describe_branch(
        caller_of(args), args.head, args.out, use_model=not args.no_model, to_publish=True
    )
    publish_and_show(args, proposal)
