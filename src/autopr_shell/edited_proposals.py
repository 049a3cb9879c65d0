"""Finds a user's edits in stored proposals, where that takes git."""

from collections.abc import Iterable
from pathlib import Path

from autopr_core.errors.proposal import BadProposal
from autopr_core.proposal import Facts, Proposal
from autopr_core.user_edits import is_text_edited
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.proposals import is_reproducible, read_stored_proposal
from autopr_shell.staging import apply_patch, staging


def find_edited_description(
    git: Git, directories: Iterable[Path], new: Facts
) -> tuple[Proposal, Path] | None:
    """Return the first edited proposal in `directories` that describes the same work as `new`."""
    for directory in directories:
        if is_reproducible(directory):
            continue
        stored = read_stored_proposal(directory)
        if stored and is_text_edited(stored) and _is_same_work(git, stored.facts, new):
            return stored, directory
    return None


def is_patch_edited(git: Git, proposal: Proposal) -> bool:
    """Return whether the patch no longer gives the tested tree. Its base commit must exist in `git`."""
    assert proposal.facts.base
    with staging(git) as staging_git:
        try:
            return apply_patch(staging_git, proposal.facts.base.sha, proposal.patch) != proposal.facts.tree
        except Failed as failed:
            if not isinstance(failed.problem, BadProposal):
                raise
            return True


def _is_same_work(git: Git, old: Facts, new: Facts) -> bool:
    """A branch name may be used again for unrelated commits, which the old text does not describe."""
    if not (old.head and new.head) or old.head.branch != new.head.branch:
        return False
    if old.head.sha == new.head.sha:
        return True
    return not _read_commit_identities(git, old).isdisjoint(_read_commit_identities(git, new))


def _read_commit_identities(git: Git, facts: Facts) -> set[str]:
    """Return the author time and the subject of each described commit. A rebase or an amend keeps one."""
    assert facts.base and facts.head
    revisions = (facts.head.sha, f"^{facts.base.sha}")
    output = git.run("rev-list", "--ignore-missing", "--format=time %at%nsubject %s", *revisions, "--")
    return set(output.splitlines())
