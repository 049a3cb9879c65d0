"""Reads an issue and its comments: through gh where it has a login, and else as any visitor."""

import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from http.client import HTTPException
from itertools import islice
from typing import Any
from urllib.error import HTTPError

from autopr_core.errors.github import GitHubRefused, GitHubUnavailable, NotLoggedIn
from autopr_core.errors.issues import IssueNotFound
from autopr_core.errors.system import MissingProgram
from autopr_core.github.events import Event
from autopr_core.github.issues import (
    Issue,
    find_issue_error,
    is_in_repository,
    read_comment,
    read_issue_reply,
)
from autopr_core.github.repository import Repository
from autopr_core.solving.reading import as_labelled
from autopr_shell.failure import Failed
from autopr_shell.github.api import TIMEOUT, GitHub

MAX_COMMENTS = 1_000


def fetch_issue(repository: Repository, number: int) -> Issue:
    try:
        try:
            return _read(GitHub(repository), number)
        except Failed as failed:
            if not isinstance(failed.problem, NotLoggedIn | MissingProgram):
                raise
        return _read(_Visitor(repository), number)
    except Failed as failed:
        if isinstance(failed.problem, GitHubRefused) and failed.problem.status in (404, 410):
            raise Failed(IssueNotFound(f"{repository.name}#{number}")) from failed
        raise


def issue_of_event(repository: Repository, event: Event, *, offline: bool) -> Issue:
    assert event.issue
    if offline and event.labelled:
        return as_labelled(Issue("", "", event.issue, repository.name), event.labelled)
    issue = fetch_issue(repository, event.issue)
    return as_labelled(issue, event.labelled) if event.labelled else issue


def _read(github: GitHub, number: int) -> Issue:
    issue = github.request("GET", f"/issues/{number}", read=partial(_validate_reply, github, number))
    listed = github.listing(f"/issues/{number}/comments", read_comment)
    comments = tuple(islice(listed, min(issue.unread_comments, MAX_COMMENTS)))
    return replace(issue, comments=comments, unread_comments=issue.unread_comments - len(comments))


def _validate_reply(github: GitHub, number: int, reply: Mapping[str, Any]) -> Issue:
    """Return the issue in `reply`, unless it is a pull request or was transferred."""
    repository_name = github.repository.name
    if not is_in_repository(reply, repository_name):
        # GitHub also redirects when the whole repository was renamed, which leaves its issues valid.
        repository_name = github.request("GET", "", read=lambda data: data.get("full_name", repository_name))
    if error := find_issue_error(repository_name, number, reply):
        raise Failed(error)
    return read_issue_reply(github.repository, reply)


@dataclass(frozen=True)
class _Visitor(GitHub):
    """Sends no credentials. gh refuses to make even a public request without a login."""

    def _exchange(self, name: str, method: str, url: str, body: object) -> tuple[str, str]:
        try:
            try:
                reply = urllib.request.urlopen(url, timeout=TIMEOUT)
            except HTTPError as refusal:
                reply = refusal
            with reply:
                head = [f"HTTP/1.1 {reply.status}", *(f"{k}: {v}" for k, v in reply.headers.items())]
                text = "\n".join([*head, "", reply.read().decode(errors="replace")])
        except (OSError, HTTPException) as error:
            raise Failed(GitHubUnavailable(name, str(error))) from error
        return text, ""
