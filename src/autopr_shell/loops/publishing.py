"""Opens the pull requests of a batch, one after another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from autopr_core.loops.rows import Row
from autopr_shell.caller import Caller
from autopr_shell.flows.saved import publish
from autopr_shell.loops.pace import take_turn
from autopr_shell.loops.pool import Loop, run_all
from autopr_shell.progress import Report
from autopr_shell.proposals import load_proposal

_WRITES = 4  # the pull request, its labels, its reviewers and its assignees


def publish_batch(
    caller: Caller, rows: Sequence[Row], loop: Loop, confirm: Callable[[Sequence[Row]], bool]
) -> list[Row]:
    fixes = [row for row in rows if row.outcome == "proposed"]
    if not (fixes and confirm(fixes)):
        return list(rows)
    ends = run_all(replace(loop, jobs=1), {row.name: partial(_publish, caller, row) for row in fixes})
    published = {
        row.name: replace(row, outcome=end.outcome, detail=end.detail, url=end.url)
        for row, end in zip(fixes, ends, strict=True)
    }
    return [published.get(row.name, row) for row in rows]


def _publish(caller: Caller, row: Row, report: Report) -> Row:
    assert row.folder
    proposal = load_proposal(Path(row.folder))
    take_turn(_WRITES, report)
    outcome = publish(replace(caller, report=report), proposal, lambda _: True)
    return Row(row.name, outcome.operation, outcome.message, url=outcome.url)
