"""An issue: how it is named, how it is read from a file or from GitHub's replies, and how it is shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.issues import EmptyIssue, IssueIsPullRequest, IssueTransferred
from autopr_core.github.repository import Repository, parse_remote
from autopr_core.text import count, one_line, printable

_NUMBER = r"(?P<number>[0-9]{1,10})"
_SHORT = re.compile(rf"(?:(?P<where>[\w-]+/[\w.-]+)#|#)?{_NUMBER}")
_URL = re.compile(
    rf"(?P<where>(?:https?://|github\.com/)\S+?)/(?P<kind>issues|pulls?)/{_NUMBER}(?:[/?#]\S*)?"
)


@dataclass(frozen=True)
class IssueName:
    number: int
    repository: Repository | None  # None for the repository that the command runs in


@dataclass(frozen=True)
class Comment:
    author: str
    created: str
    body: str
    by_bot: bool = False
    edited: str = ""

    def stood_at(self, time: str) -> bool:
        """Whether it was neither written nor edited later. GitHub's times sort as text."""
        return max(self.created, self.edited) <= time


@dataclass(frozen=True)
class Issue:
    """One that was read from a file has only a title and a body."""

    title: str
    body: str
    number: int | None = None
    repository: str | None = None
    url: str | None = None
    state: str | None = None
    author: str | None = None
    labels: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()
    unread_comments: int = 0
    updated: str = ""

    @property
    def discussion(self) -> str:
        """All that people wrote below the title."""
        return "\n\n".join([self.body, *(comment.body for comment in self.comments if not comment.by_bot)])


def parse_repository(text: str, server_url: str) -> Repository | None:
    """From owner/name or a URL."""
    if re.fullmatch(r"[\w-]+/[\w.-]+", text):
        found: Repository | None = Repository(text.removesuffix(".git"), server_url)
    else:
        found = parse_remote(re.sub(r"^(?=github\.com/)", "https://", text))
    return found if found and all(part.strip(".") for part in found.name.split("/")) else None


def parse_issue_name(text: str, server_url: str) -> IssueName | None:
    if not (match := _SHORT.fullmatch(text.strip()) or _URL.fullmatch(text.strip())):
        return None
    if not match["where"]:
        return IssueName(int(match["number"]), None)
    repository = parse_repository(match["where"], server_url)
    return IssueName(int(match["number"]), repository) if repository else None


def is_pull_request_link(text: str) -> bool:
    match = _URL.fullmatch(text.strip())
    return match is not None and match["kind"] != "issues"


def is_pull_request_reply(reply: Mapping[str, Any]) -> bool:
    """The issues API also serves pull requests. For an issue, GitHub omits the key and Gitea sends null."""
    return reply.get("pull_request") is not None


def is_in_repository(reply: Mapping[str, Any], repository_name: str) -> bool:
    """Return whether the issue in `reply`, which may follow a redirect, belongs to `repository_name`."""
    if "repository_url" not in reply:  # Gitea, which cannot transfer an issue
        return True
    return str(reply["repository_url"]).casefold().endswith(f"/repos/{repository_name.casefold()}")


def find_issue_error(repository_name: str, number: int, reply: Mapping[str, Any]) -> Problem | None:
    """Return why `reply` is not issue `number` of the repository whose current name is `repository_name`."""
    name = f"{repository_name}#{number}"
    if is_pull_request_reply(reply):
        return IssueIsPullRequest(name)
    if reply["number"] == number and is_in_repository(reply, repository_name):
        return None
    url = one_line(reply["html_url"])
    new_repository_name = "/".join(url.split("/")[-4:-2])
    return IssueTransferred(name, f"{new_repository_name}#{int(reply['number'])}", url)


def issue_from_text(text: str, path: str) -> Result[Issue, Problem]:
    title, _, body = printable(text).strip().partition("\n")
    if not title:
        return Failure(EmptyIssue(path))
    return Success(Issue(re.sub(r"^#+ ", "", one_line(title)), body.strip("\n")))


def read_issue_reply(repository: Repository, issue: Mapping[str, Any]) -> Issue:
    """With all its comments still unread."""
    return Issue(
        title=one_line(issue["title"]),
        body=_body(issue),
        number=issue["number"],
        repository=repository.name,
        url=issue["html_url"],
        state=issue["state"],
        author=_author(issue),
        labels=tuple(one_line(label["name"]) for label in issue["labels"]),
        unread_comments=int(issue["comments"]),
        updated=issue.get("updated_at") or "",
    )


def read_comment(reply: Mapping[str, Any]) -> Comment:
    author, edited = _author(reply), reply.get("updated_at") or ""
    return Comment(author, reply["created_at"], _body(reply), author.endswith("[bot]"), edited)


def _body(reply: Mapping[str, Any]) -> str:
    return printable(reply["body"] or "").strip("\n")


def _author(reply: Mapping[str, Any]) -> str:
    return str(reply["user"]["login"]) if reply["user"] else "ghost"  # GitHub's name for a deleted account


def render_issue(issue: Issue) -> str:
    facts = [f"{issue.url} ({issue.state}, by {issue.author})"] if issue.url else []
    facts += [f"Labels: {', '.join(issue.labels)}"] if issue.labels else []
    parts = ["\n".join([issue.title, *facts]), issue.body]
    for comment in issue.comments:
        parts += [f"--- {comment.author}, {comment.created[:10]}", comment.body]
    if issue.unread_comments:
        parts.append(f"--- {count(issue.unread_comments, 'later comment')} not read")
    return "\n\n".join(filter(None, parts))
