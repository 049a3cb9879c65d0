"""Turns what a user typed, an ISSUE or a REPO, into the issue and the repository that it means.

GitHub's modules are imported where they are used, so that an issue in a file does not pay for them.
"""

import os
from contextlib import suppress
from pathlib import Path

from autopr_core.errors.issues import IssueIsPullRequest, NoSuchRepository, NotAnIssue, UnknownHost
from autopr_core.github.issues import (
    Issue,
    IssueName,
    is_pull_request_link,
    issue_from_text,
    parse_issue_name,
    parse_repository,
)
from autopr_core.github.repository import GITHUB_COM, Repository, parse_remote
from autopr_core.live_pr.record import digest
from autopr_core.text import shorten
from autopr_shell.failure import Failed, require
from autopr_shell.files import read_text
from autopr_shell.git import Git
from autopr_shell.progress import Report


def read_issue(argument: str, directory: Path) -> Issue:
    if not (name := _parse_issue_argument(argument)):
        if not argument or not os.path.exists(directory / argument):  # noqa: PTH110 (pathlib raises if too long)
            raise Failed(NotAnIssue(shorten(argument, 200)))
        return require(issue_from_text(read_text(directory / argument), argument))

    from autopr_shell.github.api import route_of
    from autopr_shell.github.issues import fetch_issue

    if name.repository:
        return fetch_issue(_on_known_server(name.repository, directory), name.number)
    return fetch_issue(route_of(Git.open(directory)).target, name.number)


def issue_on_github(argument: str, directory: Path) -> tuple[str, int] | None:
    """The two parts of owner/name#N, for a door whose callers must not be able to name a file."""
    if not (name := _parse_issue_argument(argument)):
        return None

    from autopr_shell.github.api import route_of

    repository = name.repository or route_of(Git.open(directory)).target
    if repository.server_url != _server_url():  # its short name would mean another repository
        raise Failed(UnknownHost(repository.server_url))
    return repository.name, name.number


def issue_key(argument: str, directory: Path) -> str:
    """A file name that is the same however the issue is spelled."""
    if not (name := issue_name(argument)):
        return f"file-{digest(str((directory / argument).resolve()))}"
    if name.repository and not _is_this_clone(name.repository, directory):
        return f"{name.repository.name.lower().replace('/', '+')}-{name.number}"
    return f"issue-{name.number}"


def repository_of_issue(argument: str, directory: Path, report: Report) -> Git:
    name = issue_name(argument)
    return _open(name.repository, directory, report) if name and name.repository else Git.open(directory)


def named_repository(argument: str, directory: Path, report: Report) -> Git:
    """`argument` is a folder, owner/name or a URL."""
    if os.path.isdir(directory / argument):  # noqa: PTH112
        return Git.open(directory / argument)
    if not (repository := parse_repository(argument, _server_url())):
        raise Failed(NoSuchRepository(shorten(argument, 200)))
    return _open(repository, directory, report)


def _open(repository: Repository, directory: Path, report: Report) -> Git:
    if _is_this_clone(repository, directory):
        return Git.open(directory)

    from autopr_shell.github.clones import cached_clone

    return cached_clone(_on_known_server(repository, directory), report)


def _is_this_clone(repository: Repository, directory: Path) -> bool:
    return repository.url.casefold() in (known.url.casefold() for known in _names_of_clone(directory))


def _on_known_server(repository: Repository, directory: Path) -> Repository:
    """gh would hand an Enterprise token to whatever host a pasted URL names."""
    servers = {GITHUB_COM, _server_url(), *(known.server_url for known in _names_of_clone(directory))}
    if repository.server_url not in servers:
        raise Failed(UnknownHost(repository.server_url))
    return repository


def _names_of_clone(directory: Path) -> list[Repository]:
    with suppress(Failed):
        remotes = [
            found for url in Git.open(directory).remotes().urls.values() if (found := parse_remote(url))
        ]
        named = os.environ.get("GITHUB_REPOSITORY")
        return [*remotes, Repository(named, _server_url())] if named else remotes
    return []


def issue_name(argument: str) -> IssueName | None:
    return parse_issue_name(argument, _server_url())


def _parse_issue_argument(argument: str) -> IssueName | None:
    """As `issue_name`, but raise for a link to a pull request."""
    name = issue_name(argument)
    if name and name.repository and is_pull_request_link(argument):
        raise Failed(IssueIsPullRequest(f"{name.repository.url}/pull/{name.number}"))
    return name


def _server_url() -> str:
    return os.environ.get("GITHUB_SERVER_URL", "").rstrip("/") or GITHUB_COM
