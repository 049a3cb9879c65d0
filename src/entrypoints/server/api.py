"""The routes. Their docstrings are the API's documentation."""

import asyncio
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import StreamingResponse

from autopr_core.errors.serving import BadRequest, NotAGitHubIssue
from autopr_core.github.issues import Issue
from autopr_core.runs.patch import split_patch
from autopr_core.runs.run import BUSY, STATUS, Approval, Run, cancelled, rejected
from autopr_core.text import shorten
from autopr_shell.failure import Failed, require
from autopr_shell.runs import approving
from autopr_shell.runs.pool import Pool
from autopr_shell.subjects import issue_on_github, read_issue
from entrypoints.server.highlight import HighlightedFile, highlight
from entrypoints.server.shapes import Answer, Decision, NewRun, RunView, Started, Summary, view_of

_POLL, _KEEP_ALIVE = 0.1, 15.0

router = APIRouter()


async def _pool(request: Request) -> Pool:
    pool: Pool = request.app.state.pool
    return pool


Runs = Annotated[Pool, Depends(_pool)]


@router.get("/issue")
def preview_an_issue(
    pool: Runs, name: Annotated[str, Query(max_length=2_000, description="A link, owner/name#N or a number.")]
) -> Issue:
    """Reads an issue from GitHub, and starts nothing."""
    repo, number = _issue_named(name, pool.directory)
    return read_issue(f"{repo}#{number}", pool.directory)


@router.post("/run")
def start_a_run(pool: Runs, order: NewRun) -> Started:
    """Queues a run on an issue. It writes nothing to GitHub. A full queue answers with 429."""
    repo = order.repo or _own_repository(pool.directory)
    run = pool.start(*_issue_named(f"{repo}#{order.issue_number}", pool.directory))
    return Started(run_id=run.id, status=STATUS[run.state])


@router.get("/status/{run_id}")
async def read_a_run(pool: Runs, run_id: str) -> RunView:
    """All that is known of a run so far."""
    # On the loop: a read never waits for a writer, and costs less than going to a thread and back.
    return _view(pool, pool.store.get(run_id))


@router.get("/runs")
def list_runs(
    pool: Runs,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    before: Annotated[str | None, Query(description="The last `run_id` of the page before.")] = None,
) -> list[Summary]:
    """The newest first."""
    return [Summary.of(run) for run in pool.store.latest(limit, before)]


@router.get(
    "/runs/{run_id}/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
def follow_a_run(pool: Runs, run_id: str, request: Request) -> StreamingResponse:
    """Server-sent events: the run's status now and at each change, until it ends or waits for a person."""

    async def events(run: Run) -> AsyncIterator[str]:
        sent, due = None, 0.0
        while not request.app.state.is_stopping():
            if run != sent or time.monotonic() > due:
                yield f"data: {_view(pool, run).model_dump_json()}\n\n" if run != sent else ":\n\n"
                sent, due = run, time.monotonic() + _KEEP_ALIVE
            if run.state not in BUSY:
                return
            await asyncio.sleep(_POLL)
            run = pool.store.get(run_id)

    return StreamingResponse(events(pool.store.get(run_id)), media_type="text/event-stream")


@router.get("/runs/{run_id}/diff")
def read_the_highlighted_diff(pool: Runs, run_id: str) -> list[HighlightedFile]:
    """Each file's lines, as pairs of a token's kind and its text."""
    return highlight(split_patch(pool.store.patch(run_id)))


@router.post("/runs/{run_id}/consent")
def answer_about_the_set_up_command(pool: Runs, run_id: str, answer: Answer) -> RunView:
    """For a run in the state `needs_consent`. Read `consent.command` first: it runs with the network on."""
    return _view(pool, pool.resume(run_id, answer.command, allowed=answer.allow))


@router.post("/runs/{run_id}/approve")
def approve(pool: Runs, run_id: str, decision: Decision | None = None) -> RunView:
    """Pushes the fix and opens its pull request, once. After a failure it can be sent again.

    If that takes a fork, it answers with 409 and a `question`.
    """
    approval = Approval(**vars(decision or Decision()))
    return _view(pool, approving.approve(pool.store, pool.owner, run_id, approval))


@router.post("/runs/{run_id}/reject")
def reject(pool: Runs, run_id: str) -> RunView:
    """Turns a fix down for good. It can still be read."""
    return _view(pool, pool.store.change(run_id, lambda run: require(rejected(run))))


@router.post("/runs/{run_id}/cancel")
def cancel(pool: Runs, run_id: str) -> RunView:
    """Stops a run. Its state is `cancelling` until its processes and its copy of the repository are gone."""
    return _view(pool, pool.store.change(run_id, lambda run: require(cancelled(run))))


def _own_repository(directory: Path) -> str:
    try:
        return _issue_named("1", directory)[0]  # a bare number is an issue of this repository
    except Failed as failed:
        fault = f"it is needed, since the server has no repository of its own ({failed.problem.headline})"
        raise Failed(BadRequest("repo", fault)) from failed


def _issue_named(text: str, directory: Path) -> tuple[str, int]:
    if not (found := issue_on_github(text, directory)):
        raise Failed(NotAGitHubIssue(shorten(text, 200)))
    return found


def _view(pool: Pool, run: Run) -> RunView:
    return view_of(run, pool.store.patch(run.id))
