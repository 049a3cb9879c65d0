from argparse import Namespace
from dataclasses import asdict

from autopr_core.proposal import Proposal
from autopr_shell.flows.named_branch import describe_branch
from autopr_shell.progress import Progress
from entrypoints.cli.context import caller_of
from entrypoints.console import report, show, show_json, show_patch


def run(args: Namespace) -> None:
    proposal, folder = describe_branch(caller_of(args), args.head, args.out, use_model=not args.no_model)
    show_proposal(proposal, as_json=args.json, folder=folder.resolve())
    if proposal.facts.outcome == "proposed":
        report(Progress("save", f"Saved in {folder}"))


def show_proposal(proposal: Proposal, *, as_json: bool, **more: object) -> None:
    if as_json:
        show_json(
            {
                "title": proposal.title,
                "body": proposal.body,
                "patch": proposal.patch.decode(errors="replace"),
                **asdict(proposal.facts),
                **more,
            }
        )
    elif proposal.facts.outcome == "proposed":
        show(f"{proposal.title}\n\n{proposal.body.rstrip()}" + "\n" * bool(proposal.patch))
        show_patch(proposal.patch)
    else:
        show(f"Nothing to propose. {proposal.facts.reason}")
