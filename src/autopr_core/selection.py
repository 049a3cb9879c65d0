"""Decides which proposal `create` and `diff` mean when none is named."""

from dataclasses import dataclass

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.proposal import OtherBranchProposal

DETACHED_HEAD = "HEAD"  # in place of a branch name, also outside a repository


@dataclass(frozen=True)
class Pointer:
    """Refers to a stored proposal."""

    directory: str
    proposal_id: str | None = None  # None while the run has produced no proposal
    issue_key: str | None = None  # None for a branch's proposal
    branch: str | None = None  # the described branch, or the branch that a fix starts from
    checked_out_branch: str | None = None  # at the time when the proposal was shown
    format_version: int = 1


def select_pointer(
    last_shown: Pointer, branch_pointer: Pointer | None, current_branch: str
) -> Result[Pointer, Problem]:
    """Choose between the proposal shown last and `branch_pointer`, the last one for `current_branch`."""
    if current_branch in (last_shown.checked_out_branch, last_shown.branch):
        return Success(last_shown)
    # After a fix was shown, the user could mean either that fix or the current branch.
    if branch_pointer and not last_shown.issue_key:
        return Success(branch_pointer)
    other_branch = last_shown.branch or last_shown.checked_out_branch or DETACHED_HEAD
    return Failure(OtherBranchProposal(other_branch, current_branch, last_shown.directory))
