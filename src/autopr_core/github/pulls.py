"""A pull request as GitHub reports it, and the decisions about where one goes and what is added to it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.github import HeadIsBase, NoBranch, WrongBase
from autopr_core.errors.proposal import WrongTarget
from autopr_core.github.events import Event
from autopr_core.github.repository import Route
from autopr_core.live_pr.record import digest, read_record
from autopr_core.live_pr.refresh import Text, Version
from autopr_core.proposal import Facts, IssueFacts


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    text: Text
    base: str
    author: str
    branch: str
    sha: str
    source: str  # the repository that the branch is in
    from_fork: bool
    is_open: bool
    is_draft: bool = False
    node_id: str = ""  # for GraphQL; empty on a server that has none


@dataclass(frozen=True)
class Addition:
    """One request that adds labels or people."""

    path: str
    body: dict[str, list[str]]
    marks: list[str]  # what the hidden comment records once it has succeeded


def read_pull(data: Any) -> Pull:
    source, target = ((data[end].get("repo") or {}).get("full_name", "") for end in ("head", "base"))
    return Pull(
        number=int(data["number"]),
        url=data["html_url"],
        text=Text(data["title"], data.get("body") or ""),
        base=data["base"]["ref"],
        author=(data.get("user") or {}).get("login", ""),
        branch=data["head"]["ref"],
        sha=data["head"].get("sha", ""),
        source=source,
        from_fork=not source or source != target,
        is_open=data["state"] == "open",
        is_draft=bool(data.get("draft")),
        node_id=data.get("node_id") or "",
    )


def is_from(pull: Pull, route: Route, branch: str) -> bool:
    """Not every server honours `head=`, and a fork may use the same branch name."""
    renamed = route.source == route.target and not pull.from_fork
    return pull.branch == branch and (renamed or route.source.is_named(pull.source))


def is_repeat(pull: Pull, fresh: Version, trusted: Event | None) -> bool:
    """A job that is run again, or that a revision's push starts, must not reword a model's text."""
    record = read_record(pull.text.body)
    by_itself = trusted and trusted.name != "workflow_dispatch"
    return bool(by_itself and record and record.model and record.head == digest(fresh.sha))


def check_target(facts: Facts, route: Route, trusted: Event | None) -> Result[tuple[str, str], Problem]:
    """The branch and the commit to propose."""
    if not (facts.head and facts.head.branch):
        return Failure(NoBranch())
    if facts.repository and not route.target.is_named(facts.repository):
        return Failure(WrongTarget(facts.repository, route.target.name))
    branch, sha = facts.head.branch, facts.head.sha
    if trusted and trusted.issue:
        return Failure(WrongTarget(branch, _subject(trusted.issue, is_pull=bool(trusted.asked))))
    if trusted and (branch, sha) != (trusted.branch, trusted.sha or sha):
        return Failure(
            WrongTarget(f"{branch} at {sha[:7]}", f"{trusted.branch} at {(trusted.sha or 'its tip')[:7]}")
        )
    return Success((branch, sha))


def check_issue(facts: Facts, route: Route, trusted: Event | None) -> Result[tuple[IssueFacts, str], Problem]:
    """The issue, and the commit that its patch applies to."""
    assert facts.issue and facts.base
    if facts.repository and not route.target.is_named(facts.repository):
        return Failure(WrongTarget(facts.repository, route.target.name))
    described = _subject(facts.issue.number, is_pull=facts.responses is not None)
    if trusted and (not trusted.issue or described != _subject(trusted.issue, is_pull=bool(trusted.asked))):
        wanted = trusted.branch or _subject(trusted.issue, is_pull=bool(trusted.asked))
        return Failure(WrongTarget(described, wanted))
    return Success((facts.issue, facts.base.sha))


def _subject(number: int | None, *, is_pull: bool) -> str:
    return f"{'pull request' if is_pull else 'issue'} {number}"


def settle_base(facts: Facts, route: Route, wanted: str) -> Result[str, Problem]:
    """Text that describes the work against one branch would be wrong for another."""
    if facts.head and facts.head.branch == wanted and route.source == route.target:
        return Failure(HeadIsBase(wanted))
    if facts.base and facts.base.branch not in (None, wanted):
        return Failure(WrongBase(str(facts.base.branch), wanted))
    return Success(wanted)


def additions(
    pull: Pull,
    done: Collection[str],
    labels: Sequence[str],
    assignees: Sequence[str],
    reviewers: Sequence[str],
) -> list[Addition]:
    """Each is added once only, so that what a person removed stays removed."""
    issue, reviews = f"/issues/{pull.number}", f"/pulls/{pull.number}/requested_reviewers"
    logins = [name.removeprefix("@") for name in reviewers]
    wanted = [
        (f"{issue}/labels", "labels", labels),
        (f"{issue}/assignees", "assignees", [name.removeprefix("@") for name in assignees]),
        # One at a time, since GitHub refuses a whole request for one name that it will not take.
        *((reviews, "team_reviewers", [name.partition("/")[2]]) for name in logins if "/" in name),
        *(
            (reviews, "reviewers", [name])
            for name in logins
            if "/" not in name and name.lower() != pull.author.lower()
        ),
    ]
    requests = []
    for path, key, names in wanted:
        if new := {mark: name for name in names if (mark := digest(f"{key} {name.lower()}")) not in done}:
            requests.append(Addition(path, {key: list(new.values())}, list(new)))
    return requests
