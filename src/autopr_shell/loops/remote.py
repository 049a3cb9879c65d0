"""Starts one run in Actions for each issue, and never two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from autopr_core.errors.github import GitHubRefused, GitHubUnavailable
from autopr_core.errors.loops import DispatchRefused, NotOnGitHub, NoWorkflow, WorkflowDisabled
from autopr_core.github.repository import Repository
from autopr_core.live_pr.record import digest
from autopr_core.loops.rows import Dispatch, Row
from autopr_shell.caller import Caller
from autopr_shell.failure import Failed
from autopr_shell.files import cache_dir
from autopr_shell.github.api import ATTEMPTS, GitHub, unless_refused
from autopr_shell.github.pulls import default_branch
from autopr_shell.loops.journal import forget, load, save
from autopr_shell.loops.listing import Issues
from autopr_shell.loops.pace import take_turn, wait_for_github
from autopr_shell.loops.pool import Loop, run_all
from autopr_shell.progress import Report
from autopr_shell.subjects import read_issue

_WORKFLOW = "/actions/workflows/autopr.yml"
_DETAILS = {
    "would_dispatch": "",
    "dispatched": "",
    "unconfirmed": "GitHub's reply was lost, so it is not sent again.\n"
    "If no run started, dispatch this issue with --fresh.",
}


@dataclass(frozen=True)
class _Sent:
    format_version: Literal[1]
    outcome: Dispatch


@dataclass(frozen=True)
class _Target:
    repository: Repository
    branch: str
    number: int

    @property
    def record(self) -> Path:
        return cache_dir() / "dispatched" / digest(self.repository.url.casefold()) / f"{self.number}.json"


def dispatch_batch(
    caller: Caller,
    issues: Issues,
    loop: Loop,
    confirm: Callable[[Sequence[Row]], bool],
    *,
    per_hour: int,
    fresh: bool,
) -> list[Row]:
    targets: dict[str, _Target] = {}
    branch_of = cache(_branch_with_workflow)

    def look(name: str, _: Report) -> Row:
        issue = read_issue(name, caller.directory)
        if not (issue.number and issue.repository and issue.url):
            raise Failed(NotOnGitHub(name))
        repository = Repository(issue.repository, issue.url.rsplit("/", 4)[0])
        targets[name] = target = _Target(repository, branch_of(repository), issue.number)
        sent = None if fresh else load(_Sent, target.record)
        row = Row(
            name, "would_dispatch", title=issue.title, url=repository.url + _WORKFLOW, reused=bool(sent)
        )
        return _as(row, sent.outcome) if sent else row

    rows = run_all(loop, {name: partial(look, name) for name in issues})
    waiting = [row for row in rows if row.outcome == "would_dispatch"]
    if not (waiting and confirm(waiting)):
        return rows
    if fresh:
        forget(targets[row.name].record for row in waiting)
    tasks = {row.name: partial(_dispatch, row, targets[row.name], per_hour) for row in waiting}
    ends = dict(zip(tasks, run_all(replace(loop, jobs=1), tasks), strict=True))
    return [replace(ends.get(row.name, row), title=row.title) for row in rows]


def _branch_with_workflow(repository: Repository) -> str:
    github, branch = GitHub(repository), default_branch(repository)
    with unless_refused(404):
        state = github.request("GET", _WORKFLOW, read=lambda workflow: str(workflow["state"]))
        if state == "active":
            return branch
        if state != "deleted":
            raise Failed(WorkflowDisabled(repository.name))
    raise Failed(NoWorkflow(repository.name, branch))


def _dispatch(row: Row, target: _Target, per_hour: int, report: Report, attempts: int = ATTEMPTS) -> Row:
    """The record is written first, and taken back only if GitHub says that it started nothing."""
    take_turn(1, report, per_hour)
    if sent := load(_Sent, target.record):  # by another batch, meanwhile
        return replace(_as(row, sent.outcome), reused=True)
    save(target.record, _Sent(1, "unconfirmed"))
    body = {"ref": target.branch, "inputs": {"issue": str(target.number)}}
    try:
        GitHub(target.repository).request_once("POST", f"{_WORKFLOW}/dispatches", body)
    except Failed as failed:
        problem = failed.problem
        if isinstance(problem, GitHubUnavailable) and not problem.is_rate_limit:
            return _as(row, "unconfirmed")
        forget([target.record])
        if isinstance(problem, GitHubRefused):
            raise Failed(DispatchRefused(problem.detail)) from failed
        if not (isinstance(problem, GitHubUnavailable) and attempts > 1):
            raise
        wait_for_github(problem.retry_after or 0, report)
        return _dispatch(row, target, per_hour, report, attempts - 1)
    save(target.record, _Sent(1, "dispatched"))
    return _as(row, "dispatched")


def _as(row: Row, outcome: Dispatch) -> Row:
    return replace(row, outcome=outcome, detail=_DETAILS[outcome])
