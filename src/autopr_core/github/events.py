"""Reads the event that started an Actions run: the one source of branch and commit that can be trusted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autopr_core.github.issues import is_pull_request_link
from autopr_core.text import printable

BRANCH_PREFIX = "ai/"
LABEL = "autopr"


@dataclass(frozen=True)
class Labelled:
    """An issue as it stood when it was labelled. Its author can still edit it afterwards."""

    title: str
    body: str
    time: str


@dataclass(frozen=True)
class Asked:
    """A `/autopr` comment on a pull request."""

    instruction: str
    time: str


@dataclass(frozen=True)
class Event:
    name: str = ""
    branch: str | None = None
    sha: str | None = None
    default_branch: str | None = None
    ignored_because: str | None = None
    issue: int | None = None  # or the pull request, when `asked`
    sender: str = ""
    labelled: Labelled | None = None
    asked: Asked | None = None

    @property
    def retry_hint(self) -> str:
        return f"{'Comment `/autopr`' if self.asked else f'Add the `{LABEL}` label'} to run it again."


def instruction_in(comment: str) -> str | None:
    """None unless the comment calls on us."""
    call = re.fullmatch(r"/autopr(?:\s(.*))?", printable(comment).strip(), re.IGNORECASE | re.DOTALL)
    return (call[1] or "").strip() if call else None


def read_event(name: str, payload: Mapping[str, Any], repository: str) -> Event:
    def at(path: str, kind: type = str) -> Any:
        value: Any = payload
        for key in path.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        return value if isinstance(value, kind) else None

    branch = sha = issue = labelled = asked = None
    objections: dict[str, object] = {}
    if name == "push":
        ref = at("ref") or ""
        branch, sha = ref.removeprefix("refs/heads/"), at("after")
        objections = {
            "The push deleted its branch.": at("deleted", bool),
            "The push was not to a branch.": branch == ref,
        }
    elif name == "workflow_run":
        branch, sha = at("workflow_run.head_branch") or "", at("workflow_run.head_sha")
        source = at("workflow_run.head_repository.full_name")
        objections = {
            "The signal was not started by a push.": at("workflow_run.event") != "push",
            "The signal did not succeed.": at("workflow_run.conclusion") != "success",
            "The push was to another repository.": source != repository,
            f"The push was not to a branch under {BRANCH_PREFIX}.": not branch.startswith(BRANCH_PREFIX),
        }
    elif name == "issues":
        issue = at("issue.number", int)
        if at("issue.title") is not None:
            labelled = Labelled(at("issue.title"), at("issue.body") or "", at("issue.updated_at") or "")
        objections = {
            f"The label {LABEL} was not added.": (at("action"), str(at("label.name")).lower())
            != ("labeled", LABEL),
        }
    elif name == "issue_comment":
        issue, instruction = at("issue.number", int), instruction_in(at("comment.body") or "")
        asked = Asked(instruction or "", at("comment.created_at") or "")
        objections = {
            "The comment is not a new one.": at("action") != "created" or not asked.time,
            "The comment is not on a pull request.": at("issue.pull_request", object) is None,
            "The comment does not start with /autopr.": instruction is None,
        }
    elif name == "workflow_dispatch" and (
        number := str(at("inputs.issue", object) or "").strip().removeprefix("#")
    ):
        issue = int(number) if re.fullmatch("[0-9]{1,10}", number) else None
        objections = {
            "That is a pull request. Comment `/autopr` on it to revise it.": is_pull_request_link(number),
            "The issue to solve must be given by its number.": not issue,
        }
    elif name == "workflow_dispatch":
        branch = (at("inputs.branch") or "").strip().removeprefix("refs/heads/")
    elif name == "pull_request":
        branch, sha = at("pull_request.head.ref"), at("pull_request.head.sha")
        source = at("pull_request.head.repo.full_name")
        objections = {"The pull request is from a fork.": source and source != repository}
    ignored_because = next((reason for reason, applies in objections.items() if applies), None)
    default_branch, sender = at("repository.default_branch"), at("sender.login") or ""
    return Event(name, branch or None, sha, default_branch, ignored_because, issue, sender, labelled, asked)
