"""The requests that find, open and change a pull request."""

from dataclasses import replace
from urllib.parse import urlencode

from autopr_core.errors.github import (
    ActionsMayNotOpen,
    BodyTooLong,
    DraftConversionFailed,
    GitHubRefused,
    PullRefused,
)
from autopr_core.github.graphql import CONVERT_TO_DRAFT
from autopr_core.github.limits import MAX_BODY
from autopr_core.github.pulls import Pull, additions, is_from, read_pull
from autopr_core.github.repository import Repository, Route
from autopr_core.live_pr.record import digest, read_record, stamp
from autopr_core.live_pr.refresh import Text
from autopr_shell.failure import Failed
from autopr_shell.github.api import GitHub
from autopr_shell.progress import Progress, Report
from autopr_shell.settings import Settings

_NO_DRAFTS = "This repository's plan has no drafts, so the PR opens as ready whatever `draft` says."


def find_pull(route: Route, branch: str, base: str | None = None) -> Pull | None:
    """The branch's open pull request; of several, the one into `base`."""
    return min(_list(route, branch, "open"), key=lambda pull: pull.base != base, default=None)


def find_closed_pull(route: Route, branch: str, sha: str) -> Pull | None:
    """One that we opened for this very commit, and that a person has merged or closed since."""
    records = ((pull, read_record(pull.text.body)) for pull in _list(route, branch, "closed"))
    return next((pull for pull, record in records if record and record.head == digest(sha)), None)


def default_branch(repository: Repository) -> str:
    return default_branch_and_access(repository)[0]


def default_branch_and_access(repository: Repository) -> tuple[str, bool]:
    """And whether the token may push."""
    return GitHub(repository).request(
        "GET", "", read=lambda data: (data["default_branch"], data.get("permissions", {}).get("push", True))
    )


def open_pull(
    route: Route, branch: str, base: str, text: Text, *, draft: bool, report: Report
) -> Pull | None:
    """None if one is open already: another run was faster, or an earlier attempt's reply was lost."""
    _check_size(text)
    fields = {"title": text.title, "body": text.body, "head": route.head_name(branch), "base": base}
    try:
        return GitHub(route.target).request("POST", "/pulls", fields | {"draft": draft}, read_pull)
    except Failed as failed:
        if not isinstance(failed.problem, GitHubRefused):
            raise
        refusal, link = failed.problem.detail, route.compare_url(base, branch)
    if "already exists" in refusal.lower():
        return None
    if draft and "draft pull requests are not supported" in refusal.lower():
        report(Progress("create", _NO_DRAFTS, warning=True))
        return open_pull(route, branch, base, text, draft=False, report=report)
    raise Failed(
        ActionsMayNotOpen(link) if "not permitted to create" in refusal else PullRefused(refusal, link)
    )


def change_pull(route: Route, pull: Pull, text: Text, base: str) -> Pull:
    """Sends only the fields that differ, and nothing if none does."""
    _check_size(text)
    old = {"title": pull.text.title, "body": pull.text.body, "base": pull.base}
    new = {"title": text.title, "body": text.body, "base": base}
    if not (changed := {name: value for name, value in new.items() if value != old[name]}):
        return pull
    return GitHub(route.target).request("PATCH", f"/pulls/{pull.number}", changed, read_pull)


def convert_to_draft(route: Route, pull: Pull, report: Report) -> bool:
    """Return whether it succeeded. A failure is only reported, so that the warning still reaches the body."""
    detail = "this server has no GraphQL API."
    if pull.node_id:
        try:
            GitHub(route.target).request_graphql(CONVERT_TO_DRAFT, {"id": pull.node_id})
            return True
        except Failed as failed:
            detail = failed.problem.headline
    report(Progress("create", DraftConversionFailed(pull.number, detail).explain(), warning=True))
    return False


def add_labels_and_people(route: Route, pull: Pull, settings: Settings, report: Report) -> bool:
    """Recorded only once done, so that a run which is cut short is finished by the next."""
    github, record = GitHub(route.target), read_record(pull.text.body)
    marks: list[str] = []
    for each in additions(
        pull, record.added if record else (), settings.labels, settings.assignees, settings.reviewers
    ):
        try:
            github.request("POST", each.path, each.body)
            marks += each.marks
        except Failed as failed:
            if not isinstance(failed.problem, GitHubRefused):
                raise
            report(Progress("create", failed.problem.headline, warning=True))
    if marks:
        latest = github.request("GET", f"/pulls/{pull.number}", read=read_pull)
        if record := read_record(latest.text.body):
            body = stamp(latest.text.body, replace(record, added=(*record.added, *marks)))
            change_pull(route, latest, Text(latest.text.title, body), latest.base)
    return bool(marks)


def _list(route: Route, branch: str, state: str) -> list[Pull]:
    query = urlencode({"state": state, "head": f"{route.source.owner}:{branch}"})
    listed = GitHub(route.target).listing(f"/pulls?{query}", read_pull)
    return [pull for pull in listed if is_from(pull, route, branch) and pull.is_open == (state == "open")]


def _check_size(text: Text) -> None:
    if len(text.body) > MAX_BODY:
        raise Failed(BodyTooLong(len(text.body), MAX_BODY))
