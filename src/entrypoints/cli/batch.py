import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autopr_core.loops.pacing import PER_HOUR
from autopr_core.loops.rows import Row, batch_report
from autopr_core.text import count, one_line
from autopr_shell.failure import Failed
from autopr_shell.loops.batch import Batch, solve_batch
from autopr_shell.loops.listing import labelled, listed
from autopr_shell.loops.publishing import publish_batch
from autopr_shell.loops.remote import dispatch_batch
from autopr_shell.progress import Progress
from autopr_shell.proposals import load_proposal
from entrypoints.cli.context import caller_of, warn_if_unattended
from entrypoints.cli.looping import (
    DEFAULT_BUDGET,
    cost_cells,
    exit_on_failures,
    loop_of,
    refuse_flags,
    show_table,
    summary,
)
from entrypoints.console import ask, report, show, show_json, show_patch


def run(args: Namespace) -> None:
    if args.remote:
        refuse_flags(
            args,
            "with --remote, where the workflow decides",
            "base",
            "budget",
            "draft",
            "out",
            "test_command",
        )
    else:
        refuse_flags(args, "without --remote", "per_hour")
    warn_if_unattended(args)
    caller, loop = caller_of(args), loop_of(args)
    consent = _Consent(is_wanted=args.create and not caller.settings(None).dry_run, is_given=args.yes)
    issues = listed(args.file, caller.directory) if args.file else labelled(args.label, caller.directory)
    if not issues:
        rows = []
    elif args.remote:
        per_hour = args.per_hour or PER_HOUR
        rows = dispatch_batch(caller, issues, loop, consent.to_dispatch, per_hour=per_hour, fresh=args.fresh)
    else:
        name = str(args.file.resolve()) if args.file else args.label
        rows = solve_batch(
            caller, Batch(name, issues, args.budget or DEFAULT_BUDGET, args.out, args.fresh), loop
        )
        rows = publish_batch(caller, rows, loop, consent.to_publish)
    _show(rows, as_json=args.json)
    if folder := next((row.folder for row in rows if row.folder), None):
        report(Progress("save", f"Saved in {Path(folder).parents[1]}. `autopr diff ISSUE` shows a fix."))
    if rows and not consent.is_wanted:
        report(
            Progress(
                "save", f"That was a dry run. --create {'dispatches' if args.remote else 'publishes'} it."
            )
        )
    exit_on_failures(rows)
    if consent.was_refused:
        report(Progress("create", "Nothing was sent to GitHub."))
        sys.exit(1)


@dataclass
class _Consent:
    is_wanted: bool
    is_given: bool
    was_refused: bool = False

    def to_publish(self, fixes: Sequence[Row]) -> bool:
        for row in fixes if self.is_wanted and not self.is_given else ():
            with suppress(Failed):  # publishing it will fail too, and say why
                proposal = load_proposal(Path(row.folder or ""))
                show(f"\n{one_line(row.name)}: {proposal.title}", sys.stderr)
                show_patch(proposal.patch, sys.stderr)
        return self._to(
            f"Open or update {count(len(fixes), 'pull request')}, from a fork where you cannot push?"
        )

    def to_dispatch(self, rows: Sequence[Row]) -> bool:
        return self._to(f"Start {count(len(rows), 'run')} in Actions, each of which may open a pull request?")

    def _to(self, question: str) -> bool:
        self.was_refused = self.is_wanted and not (self.is_given or ask(question))
        return self.is_wanted and not self.was_refused


def _show(rows: Sequence[Row], *, as_json: bool) -> None:
    result = batch_report(rows)
    if as_json:
        show_json(result)
        return
    lines = [
        [
            *(each[key] for key in ("issue", "title", "outcome", "tests")),
            *cost_cells(each),
            each["url"] or each["detail"].partition("\n")[0],
        ]
        for each in result["issues"]
    ]
    show_table(["Issue", "Title", "Outcome", "Tests", "Calls", "Tokens", "Seconds", "Note"], lines)
    show(f"{count(len(rows), 'issue')}: {summary(result['total'])}" if rows else "No issues were found.")
