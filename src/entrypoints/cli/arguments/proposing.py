"""The commands that write, show and publish a proposal."""

from argparse import ArgumentParser
from pathlib import Path

from entrypoints.cli.arguments.shared import Commands, add_env_file, add_issue, add_publishing


def add_to(commands: Commands) -> None:
    generate = commands.add("generate", "write a title and body for a branch", "", "--base develop --out pr")
    _add_describing(generate)

    create = commands.add(
        "create", "open or update the pull request from a proposal", "", "--from pr --draft"
    )
    create.add_argument("--from", dest="folder", type=Path, metavar="DIR", help="default: the one shown last")
    create.add_argument("--template", metavar="FILE", help="the one that it was written in, if it was named")
    create.add_argument(
        "--as-written", action="store_true", help="keep the mentions, closings and commands that you added"
    )
    add_publishing(create)

    run = commands.add("run", "generate, then create", "", "--label ai --reviewer octocat")
    _add_describing(run)
    add_publishing(run)

    solve = commands.add(
        "solve", "write and test a fix for an issue", "123", "bug.txt --out fix", "123 --create"
    )
    add_issue(solve)
    solve.add_argument("--base", metavar="REF", help="the commit to start from (default: HEAD)")
    _add_fixing(solve)

    revise = commands.add(
        "revise",
        "address a pull request's review with a new commit",
        "45",
        "45 'rename it to cents' --create",
    )
    revise.add_argument("pull", metavar="PR", help="a number, owner/repo#N or a URL")
    revise.add_argument("instruction", nargs="*", metavar="INSTRUCTION", help="what to change besides")
    _add_fixing(revise)

    add_issue(
        commands.add("diff", "show what create would publish, or select an issue's fix", "", "123"), "?"
    )

    for takes_settings in (generate, create, run, solve, revise):
        add_env_file(takes_settings)


def _add_describing(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="the branch to go into (default: the default branch)")
    parser.add_argument("--head", metavar="REF", help="the branch to describe (default: the current one)")
    _add_output(parser)
    parser.add_argument("--no-model", action="store_true", help="write from the commits alone")


def _add_fixing(parser: ArgumentParser) -> None:
    parser.add_argument("--create", action="store_true", help="publish it; default: a dry run")
    parser.add_argument("--test-command", metavar="COMMAND", help="default: detected")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="answer from a transcript, with no model")
    _add_output(parser)
    add_publishing(parser)


def _add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a folder in autopr's cache")
    parser.add_argument("--template", metavar="FILE", help="default: the repository's own template")
