"""The events that GitHub would send, for a run outside it."""

from typing import Any

from autopr_core.github.events import LABEL
from autopr_core.github.issues import Issue


def push_events(repository: str, default_branch: str, branch: str, sha: str) -> dict[str, dict[str, Any]]:
    """The payloads of a push and of the `workflow_run` that follows it."""
    home = {"full_name": repository, "default_branch": default_branch}
    run = {
        "event": "push",
        "conclusion": "success",
        "head_branch": branch,
        "head_sha": sha,
        "head_repository": home,
    }
    return {
        "push": {"ref": f"refs/heads/{branch}", "after": sha, "deleted": False, "repository": home},
        "workflow_run": {"action": "completed", "workflow_run": run, "repository": home},
    }


def issue_events(
    repository: str, default_branch: str, issue: Issue, *, dry_run: bool
) -> dict[str, dict[str, Any]]:
    """A dry run has no token to read the issue with, so it gets the event that carries the text."""
    home = {"repository": {"full_name": repository, "default_branch": default_branch}}
    if not dry_run:
        return {"workflow_dispatch": {"inputs": {"issue": str(issue.number)}, **home}}
    text = {"number": issue.number, "title": issue.title, "body": issue.discussion}
    return {"issues": {"action": "labeled", "label": {"name": LABEL}, "issue": text, **home}}
