"""`solve` for many issues. Each repository is cloned, read and asked about once."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from pathlib import Path

from autopr_core.github.issues import Issue
from autopr_core.live_pr.record import digest
from autopr_core.loops.fingerprint import serialize_revision
from autopr_core.loops.rows import Row, solved_row
from autopr_core.solving.reading import as_seen
from autopr_core.user_edits import is_text_edited
from autopr_shell.caller import Caller
from autopr_shell.edited_proposals import is_patch_edited
from autopr_shell.failure import Failed
from autopr_shell.flows.named_issue import Job, open_job, run_job, warn_if_off_default
from autopr_shell.git import Git
from autopr_shell.index.snapshot import Snapshot, open_snapshot
from autopr_shell.loops.attempt import RESULT_FILE, TRANSCRIPT_FILE, attempt, in_loop, model_name, solved_once
from autopr_shell.loops.journal import forget, shared_budget
from autopr_shell.loops.listing import Issues
from autopr_shell.loops.pool import Loop, run_all
from autopr_shell.pointers import build_pointer, save_pointer
from autopr_shell.progress import Progress, Report
from autopr_shell.proposals import default_folder, read_facts, read_stored_proposal
from autopr_shell.solving.budget import SharedBudget
from autopr_shell.subjects import read_issue, repository_of_issue

_EDITS_KEPT = "Not solved again, because you edited this fix. --fresh replaces it."


@dataclass(frozen=True)
class Batch:
    name: str  # its file or its label: what its spending is remembered by
    issues: Issues
    budget: int
    out: Path | None = None
    fresh: bool = False


@dataclass(frozen=True)
class _Source:
    """What the issues of one repository share."""

    job: Job
    is_set_up: bool
    indexing: threading.Lock = field(default_factory=threading.Lock)


def solve_batch(caller: Caller, batch: Batch, loop: Loop) -> list[Row]:
    model_name(caller.settings(None))
    out = (caller.directory / (batch.out or default_folder(caller.home, "batch"))).resolve()
    spent = out / f"spent-{digest(batch.name)}.json"
    if batch.fresh:
        forget([spent])
        forget(out / key / file for key in batch.issues.values() for file in (RESULT_FILE, TRANSCRIPT_FILE))
    with ExitStack() as cleanup, shared_budget(batch.budget, spent) as budget:
        snapshot_of = lru_cache(loop.jobs)(partial(open_snapshot, report=caller.report))
        solver = _Solver(replace(caller, ask=cache(caller.ask)), out, budget, snapshot_of, batch.fresh)
        for name, key in batch.issues.items():
            solver.prepare(name, key, cleanup)
        return run_all(loop, {name: partial(solver.solve, name, key) for name, key in batch.issues.items()})


@dataclass
class _Solver:
    caller: Caller
    out: Path
    budget: SharedBudget
    snapshot_of: Callable[[Git, str], Snapshot]
    fresh: bool
    sources: dict[str, _Source | Failed] = field(default_factory=dict)

    def prepare(self, name: str, key: str, cleanup: ExitStack) -> None:
        """Before the display starts, since it may ask a question."""
        if (origin := _origin(key)) in self.sources:
            return
        try:
            git = repository_of_issue(name, self.caller.directory, self.caller.report)
            anyone = Issue("", "", None if origin == "file" else 1, origin.replace("+", "/"))
            job = cleanup.enter_context(open_job(self.caller, git, anyone, key, None))
            warn_if_off_default(self.caller, job)
            command = job.settings.setup_command
            self.sources[origin] = _Source(job, bool(command and job.request.may_set_up(command)))
        except Failed as failed:
            self.sources[origin] = failed

    def solve(self, name: str, key: str, report: Report) -> Row:
        report(Progress("fetch", "Reading the issue"))
        if isinstance(source := self.sources[_origin(key)], Failed):
            raise Failed(source.problem)
        issue = read_issue(name, self.caller.directory)
        job = in_loop(replace(source.job, key=key), self.out / key, self.budget)

        def work() -> Row:
            if self.budget.has_refused:
                raise self.budget.refusal()
            with source.indexing:
                snapshot = self.snapshot_of(job.git, job.request.base.sha)
            own = replace(job, request=replace(job.request, issue=issue, snapshot=snapshot))
            return attempt(name, own, lambda told: run_job(replace(self.caller, report=told), own), report)

        seen = as_seen(issue)
        base = serialize_revision(job.request.base)
        inputs = (issue.url, seen.title, seen.discussion, base, source.is_set_up)
        edited_row = None if self.fresh else _find_edited_row(name, job, issue)
        row = edited_row or solved_once(self.out / key, inputs, job.settings, work)
        facts = read_facts(job.request.out) if row.reused and row.outcome == "proposed" else None
        if facts:  # `diff` must show what --create would publish
            save_pointer(self.caller, key, build_pointer(job.request.out, facts, key, None))
        return replace(row, name=name)


def _find_edited_row(name: str, job: Job, issue: Issue) -> Row | None:
    """Return the row of the stored fix if the user has edited it, since solving again would replace it."""
    stored = read_stored_proposal(job.request.out)
    if not stored or not stored.patch or stored.facts != read_facts(job.request.out):
        return None
    facts = stored.facts
    if facts.repository != issue.repository or not (facts.base and job.git.commit(facts.base.sha)):
        return None
    row = replace(solved_row(name, facts, None), detail=_EDITS_KEPT, reused=True, folder=str(job.request.out))
    if is_patch_edited(job.git, stored):
        return replace(row, tests="untested")
    return row if is_text_edited(stored) else None


def _origin(key: str) -> str:
    """The same for all issues of one repository, and for all files."""
    return key.rpartition("-")[0]
