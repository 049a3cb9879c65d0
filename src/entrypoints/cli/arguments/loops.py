"""The commands that solve many issues."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from entrypoints.cli.arguments.shared import Commands, add_env_file, whole_number


def add_to(commands: Commands) -> None:
    batch = commands.add(
        "batch",
        "solve many issues",
        "issues.txt",
        "--label bug --jobs 8 --create",
        "--label bug --remote --create",
    )
    issues = batch.add_mutually_exclusive_group(required=True)
    issues.add_argument("file", nargs="?", type=Path, metavar="FILE", help="one issue a line")
    issues.add_argument("--label", type=_label, metavar="NAME", help="every open issue with this label")
    batch.add_argument("--base", metavar="REF", help="the commit to start from (default: HEAD)")
    batch.add_argument("--create", action="store_true", help="publish or dispatch; default: a dry run")
    batch.add_argument("--draft", action="store_true", default=None, help="open pull requests as drafts")
    batch.add_argument("--yes", "-y", action="store_true", help="do not ask before publishing or dispatching")
    batch.add_argument("--remote", action="store_true", help="start one run in Actions for each issue")
    batch.add_argument(
        "--per-hour",
        type=whole_number(1, 500),
        metavar="N",
        help="runs to start with --remote (default: 500)",
    )
    _add_looping(batch)

    eval_ = commands.add(
        "eval",
        "measure on SWE-bench instances",
        "tasks.jsonl --out run",
        "tasks.jsonl --locate",
        "--self-test",
    )
    tasks = eval_.add_mutually_exclusive_group(required=True)
    tasks.add_argument("file", nargs="?", type=Path, metavar="FILE", help="JSON lines, or a JSON list")
    tasks.add_argument("--self-test", action="store_true", help="check the harness, with no key or network")
    eval_.add_argument(
        "--only", action="append", metavar="NAME", help="an instance or owner/repo; repeatable"
    )
    eval_.add_argument("--clones", type=Path, metavar="DIR", help="holds each repository as OWNER__NAME")
    eval_.add_argument("--allow-setup", action="store_true", help="run set-up commands without asking")
    instead = eval_.add_mutually_exclusive_group()
    instead.add_argument("--locate", action="store_true", help="score only the ranking, with no model")
    instead.add_argument("--patch", choices=["gold", "empty"], help="grade this patch, with no model")
    instead.add_argument(
        "--replay", dest="replays", type=Path, metavar="DIR", help="answer from an earlier run's transcripts"
    )
    eval_.add_argument("--semantic", action="store_true", help="with --locate, also use embeddings")
    _add_looping(eval_)


def _label(text: str) -> str:
    if not text.strip():  # GitHub would list every issue
        raise ArgumentTypeError("give a label's name")
    return text.strip()


def _add_looping(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", "-j", type=whole_number(1, 64), default=4, metavar="N", help="default: 4")
    parser.add_argument(
        "--budget", type=whole_number(1, 10**12), metavar="TOKENS", help="for all issues (default: 5000000)"
    )
    parser.add_argument("--fresh", action="store_true", help="do not resume: forget earlier results")
    parser.add_argument("--test-command", metavar="COMMAND", help="the solver's; default: detected")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a folder in autopr's cache")
    add_env_file(parser)
