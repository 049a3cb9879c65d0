"""Reads from git whether the user has accepted a commit's code by checking it out."""

from autopr_core.changes.branch import Revision
from autopr_shell.git import Git
from autopr_shell.settings import Settings
from autopr_shell.span import refs_of


def is_trusted_commit(git: Git, settings: Settings, base: Revision) -> bool:
    """Return whether `base` is or was checked out, or is on the base branch that the project chose."""
    if not settings.base or "base" in settings.from_file:
        return True
    refs = refs_of(git)
    default_name = refs.default_branch(None)
    default_branch = refs.find(default_name, prefer_remote=True) if default_name else None
    if default_branch and git.contains(default_branch.sha, base.sha):
        return True
    if not git.commit("HEAD"):
        return False
    if git.contains("HEAD", base.sha):
        return True
    return base.sha in git.run("rev-list", "--walk-reflogs", "HEAD", "--").split()
