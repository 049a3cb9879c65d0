from argparse import Namespace
from pathlib import Path

from autopr_shell.actions.local_run import Options, run_workflows
from autopr_shell.git import Git
from autopr_shell.progress import Progress
from entrypoints.cli.context import caller_of
from entrypoints.cli.generate import show_proposal
from entrypoints.console import report


def run(args: Namespace) -> None:
    git = Git.open(Path.cwd())
    settings = caller_of(args).settings(git.directory)
    proposal = run_workflows(
        git, settings, Options(args.head, args.issue, args.create, args.action_path, args.act_args), report
    )
    show_proposal(proposal, as_json=args.json)
    if not args.create:
        report(Progress("act", "That was a dry run. Pass --create to open the pull request."))
