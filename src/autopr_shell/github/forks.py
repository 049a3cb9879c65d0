"""Forks a repository that the user cannot push to."""

import time
from dataclasses import replace
from operator import itemgetter

from autopr_core.errors.git import GitFailed
from autopr_core.github.repository import Repository, Route
from autopr_shell.git import Git
from autopr_shell.github.api import RETRY_SECONDS, GitHub
from autopr_shell.github.remote import Remote
from autopr_shell.progress import Progress, Report
from autopr_shell.retrying import retrying

_ATTEMPTS = 10


def fork(git: Git, route: Route, report: Report) -> Route:
    """GitHub answers with the existing fork if there is one, and before a new one is ready."""
    name = GitHub(route.target).request(
        "POST", "/forks", {"default_branch_only": True}, itemgetter("full_name")
    )
    source = Repository(name, route.target.server_url)
    report(Progress("create", f"Using the fork {name}"))
    route = replace(route, source=source, source_remote=f"{source.url}.git")
    wait = retrying(GitFailed, attempts=_ATTEMPTS, deadline=time.monotonic() + RETRY_SECONDS)
    wait(Remote.source(git, route).default_branch)
    return route
