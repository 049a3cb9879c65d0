"""Proposals that a caller made earlier: finding one again, and publishing it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autopr_core.errors.proposal import (
    GenerateFailed,
    NoProposal,
    ProposalReplaced,
    RerunFailed,
    UnfinishedRun,
)
from autopr_core.proposal import Proposal, get_proposal_id
from autopr_core.selection import Pointer, select_pointer
from autopr_shell.caller import Caller
from autopr_shell.checkout import settings_root
from autopr_shell.failure import Failed, require
from autopr_shell.flows.create import Outcome, create
from autopr_shell.git import Git
from autopr_shell.github.api import route_of
from autopr_shell.github.remote import Remote
from autopr_shell.pointers import LATEST, get_branch_key, get_checked_out_branch, load_pointer, save_pointer
from autopr_shell.proposals import (
    default_folder,
    get_backup_path,
    list_backup_numbers,
    load_proposal,
    read_facts,
)
from autopr_shell.publishing.placement import Order
from autopr_shell.subjects import issue_key, repository_of_issue


def latest_proposal(caller: Caller) -> tuple[Proposal, Path]:
    """Return the proposal that was shown last for the checked-out branch, and record it as shown."""
    last_shown = load_pointer(caller, LATEST)
    if not last_shown:
        raise Failed(NoProposal(str(default_folder(caller.home, LATEST))))
    branch = get_checked_out_branch(caller)
    pointer = require(select_pointer(last_shown, load_pointer(caller, get_branch_key(branch)), branch))
    proposal, folder = _load_referenced_proposal(pointer)
    if pointer != last_shown:
        save_pointer(caller, LATEST, replace(pointer, checked_out_branch=branch))
    return proposal, folder


def last_fix(caller: Caller, issue_name: str) -> tuple[Proposal, Path]:
    """Return the issue's last fix, and record it as shown."""
    key = issue_key(issue_name, caller.directory)
    pointer = load_pointer(caller, key)
    if not pointer:
        raise Failed(NoProposal(str(default_folder(caller.home, key))))
    proposal, folder = _load_referenced_proposal(pointer)
    save_pointer(caller, LATEST, replace(pointer, checked_out_branch=get_checked_out_branch(caller)))
    return proposal, folder


def load_named_proposal(directory: Path) -> Proposal:
    """Return the proposal in `directory`. If a failed run replaced it, the error names its backup."""
    proposal = load_proposal(directory)
    if proposal.facts.backup:
        backup_directory = get_backup_path(directory, proposal.facts.backup)
        raise Failed(RerunFailed(proposal.facts.reason or "", str(backup_directory)))
    return proposal


def _load_referenced_proposal(pointer: Pointer) -> tuple[Proposal, Path]:
    """A later run with the same directory may have moved the proposal to a backup."""
    directory = Path(pointer.directory)
    backups = [get_backup_path(directory, number) for number in list_backup_numbers(directory)]
    for candidate in (directory, *backups):
        facts = read_facts(candidate)
        if facts and not facts.is_failure and get_proposal_id(facts) == pointer.proposal_id:
            return load_proposal(candidate), candidate
    if pointer.proposal_id is None and not read_facts(directory):
        raise Failed(UnfinishedRun())
    facts = load_proposal(directory).facts
    if facts.is_failure:
        raise Failed(GenerateFailed(facts.reason or ""))
    if pointer.proposal_id is None:
        raise Failed(UnfinishedRun())
    raise Failed(ProposalReplaced(str(directory)))


def publish(caller: Caller, proposal: Proposal, confirm: Callable[[str], bool]) -> Outcome:
    facts = proposal.facts
    # An issue of another repository was solved in a clone in the cache.
    git = (
        repository_of_issue(f"{facts.repository}#{facts.issue.number}", caller.directory, caller.report)
        if facts.issue and facts.repository
        else Git.open(caller.directory)
    )
    is_live_revision = facts.responses is not None and not caller.settings(None).dry_run
    with settings_root(git, _default_tip(git) if is_live_revision else None) as root:
        settings, as_written = caller.settings(root), bool(caller.flags.get("as_written"))
        return create(Order(git, settings, root, proposal, caller.report, None, confirm, as_written))


def _default_tip(git: Git) -> str | None:
    """The work tree may be the pull request's own."""
    remote = Remote.target(git, route_of(git))
    return remote.obtain(remote.default_branch() or "")
