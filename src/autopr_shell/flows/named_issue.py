"""`solve` for an issue as a caller names it: a number, owner/repo#N, a URL or a file."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_hex

from autopr_core.changes.branch import Revision
from autopr_core.github.issues import Issue
from autopr_core.proposal import Proposal
from autopr_core.selection import Pointer
from autopr_core.solving.consent import CodeOrigin, build_setup_question
from autopr_core.solving.revision import Review
from autopr_shell.branch import resolve
from autopr_shell.caller import Caller
from autopr_shell.checkout import settings_root
from autopr_shell.flows.solve import solve
from autopr_shell.git import Git
from autopr_shell.github.api import route_of
from autopr_shell.pointers import LATEST, build_pointer, get_checked_out_branch, load_pointer, save_pointer
from autopr_shell.progress import Progress
from autopr_shell.proposals import default_folder
from autopr_shell.settings import Settings
from autopr_shell.solving.consent import is_trusted_commit
from autopr_shell.solving.run import Request
from autopr_shell.span import refs_of
from autopr_shell.subjects import issue_key, read_issue, repository_of_issue

_OFF_DEFAULT = (
    "{0} has commits that the remote's {1} lacks, so a fix to it cannot go there yet. "
    "Push them first, or pass --base {1} to start from the remote's."
)


@dataclass(frozen=True)
class Job:
    git: Git
    settings: Settings
    request: Request
    key: str  # what `diff` finds the proposal by
    set_up_question: str | None  # what the caller is going to be asked


@dataclass(frozen=True)
class Solved:
    proposal: Proposal
    folder: Path
    transcript: Path


def solve_issue(caller: Caller, name: str, out: Path | None = None) -> Solved:
    issue = read_issue(name, caller.directory)
    git = repository_of_issue(name, caller.directory, caller.report)
    with open_job(caller, git, issue, issue_key(name, caller.directory), out) as job:
        warn_if_off_default(caller, job)
        return run_and_select(caller, job)


def warn_if_off_default(caller: Caller, job: Job) -> None:
    base = job.request.base
    if job.request.issue.number and not job.settings.base and (default := _default_lacking(job.git, base)):
        caller.report(Progress("read", _OFF_DEFAULT.format(base, default), warning=True))


def _default_lacking(git: Git, base: Revision) -> str | None:
    """The default branch, if `base` is not on it as far as this clone knows."""
    refs = refs_of(git)
    default = (name := refs.default_branch(None)) and refs.find(name, prefer_remote=True)
    return name if default and not git.contains(default.sha, base.sha) else None


@contextmanager
def open_job(
    caller: Caller,
    git: Git,
    issue: Issue,
    key: str,
    out: Path | None,
    settings_at: str | None = None,
    review: Review | None = None,
) -> Iterator[Job]:
    # A folder for each run, so that one which fails does not cost the fix before it.
    runs = default_folder(caller.home, f"{key}/{time.strftime('%Y%m%d-%H%M%S')}-{token_hex(3)}")
    with settings_root(git, settings_at) as root:
        settings = caller.settings(root)
        if review:
            base = review.pull.head
        else:
            base = resolve(git, refs_of(git), settings.base or "HEAD", prefer_remote=bool(settings.base))
        origin = CodeOrigin(
            repository=issue.repository,
            revision=str(base),
            pull_number=issue.number if review else None,
            is_other_repository=git.directory != caller.home,
            is_trusted_commit=bool(settings.setup_command) and is_trusted_commit(git, settings, base),
        )
        is_from_file = "setup_command" in settings.from_file
        question = build_setup_question(settings.setup_command, origin, is_from_file=is_from_file)
        request = Request(
            issue=issue,
            base=base,
            root=root,
            out=out or runs / "proposal",
            transcript=runs / "transcript.json",
            route=route_of(git) if issue.number else None,
            may_set_up=lambda _: not question or caller.ask(question),  # --yes does not answer it
            review=review,
        )
        yield Job(git, settings, request, key, question)


def run_and_select(caller: Caller, job: Job) -> Solved:
    """Run `job`, and make its fix the proposal that a plain `create` publishes."""
    directory = job.request.out
    checked_out = get_checked_out_branch(caller)
    last_shown = load_pointer(caller, LATEST)
    # If this run fails, `create` may publish the same issue's earlier fix, but nothing else.
    if not (last_shown and last_shown.issue_key == job.key and last_shown.proposal_id):
        pending = Pointer(str(directory.resolve()), issue_key=job.key, checked_out_branch=checked_out)
        save_pointer(caller, LATEST, pending)

    def select_fix(proposal: Proposal, saved_directory: Path) -> None:
        if saved_directory == directory:
            save_pointer(caller, LATEST, build_pointer(directory, proposal.facts, job.key, checked_out))

    earlier_fix = load_pointer(caller, job.key)
    solved = run_job(caller, replace(job, request=replace(job.request, on_saved=select_fix)))
    if earlier_fix and earlier_fix.directory != str(solved.folder):
        caller.report(Progress("save", f"The earlier fix is kept in {earlier_fix.directory}."))
    return solved


def run_job(caller: Caller, job: Job) -> Solved:
    """Run `job`, and record its fix as the one that `diff ISSUE` shows."""
    request = job.request

    def record_fix(proposal: Proposal, directory: Path) -> None:
        is_verified = directory == request.out
        if is_verified or not load_pointer(caller, job.key):
            save_pointer(caller, job.key, build_pointer(directory, proposal.facts, job.key, None))
        request.on_saved(proposal, directory)

    try:
        proposal = solve(job.git, job.settings, replace(request, on_saved=record_fix), caller.report)
    finally:
        if request.transcript.exists():
            caller.report(Progress("save", f"Transcript: {request.transcript}"))
    caller.report(Progress("save", f"Saved in {request.out}"))
    return Solved(proposal, request.out.resolve(), request.transcript)
