"""Looks at the work tree without running any program that the repository names."""

import os
from dataclasses import replace

from autopr_core.changes.branch import Revision
from autopr_shell.failure import Failed
from autopr_shell.git import Git


def has_uncommitted(git: Git, head: Revision) -> bool:
    """False unless `head` is checked out on a person's machine."""
    if os.environ.get("GITHUB_ACTIONS") == "true" or git.ask("rev-parse", "--is-inside-work-tree") != "true":
        return False
    if (git.current_branch(), git.commit("HEAD")) != (head.branch, head.sha):
        return False
    # An empty value turns off a filter's command, and reads as false for `required`.
    filters = git.ask("config", "--null", "--name-only", "--get-regexp", r"^filter\.") or ""
    inert = git.configured(*((key, "") for key in filters.split("\0") if key))
    inert = replace(inert, env=(*git.env, ("GIT_OPTIONAL_LOCKS", "0")))  # writing the index would run a hook
    try:  # a submodule's own filters would run if git looked into it
        return bool(
            inert.run("status", "--porcelain", "--no-renames", "-unormal", "--ignore-submodules=dirty")
        )
    except Failed:
        return False  # a hint is not worth failing for
