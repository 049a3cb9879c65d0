"""What to tell someone whose branch has no commits of its own."""

from autopr_core.changes.branch import Branch

_SWITCH = "Switch to a topic branch: `git switch -c NAME` starts one."


def explain_no_commits(branch: Branch, *, has_uncommitted: bool) -> str:
    reason = f"{branch.head} has no commits that {branch.base} lacks."
    if branch.head.branch and branch.head.branch == branch.base.branch:
        reason = f"The base branch itself has no commits to propose. {_SWITCH}"
    return reason + " There are uncommitted changes: commit them first." * has_uncommitted
