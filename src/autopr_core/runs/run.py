"""A run as it is stored, and every way in which its state may change."""

from dataclasses import dataclass, replace
from typing import Literal

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.proposal import BadProposal
from autopr_core.errors.serving import BadRequest, PublishingStopped, ServerStopped, WrongState
from autopr_core.proposal import TITLE_FILE, Facts, Proposal, with_text
from autopr_core.runs.patch import spelled_out
from autopr_core.solving.commits import PLAIN_PUSH
from autopr_core.solving.plan import Plan

Status = Literal["pending", "running", "done", "failed"]
State = Literal[
    "queued",
    "needs_consent",
    "working",
    "cancelling",
    "ready",
    "publishing",
    "approved",
    "rejected",
    "failed",
    "cancelled",
]

STATUS: dict[State, Status] = {
    "queued": "pending",
    "needs_consent": "pending",
    "working": "running",
    "cancelling": "running",
    "ready": "done",
    "publishing": "done",
    "approved": "done",
    "rejected": "done",
    "failed": "failed",
    "cancelled": "failed",
}
IN_POOL: tuple[State, ...] = ("queued", "working", "cancelling")
BUSY: tuple[State, ...] = (*IN_POOL, "publishing")  # the rest need no server


@dataclass(frozen=True)
class Entry:
    time: float
    stage: str
    message: str
    warning: bool = False


@dataclass(frozen=True)
class LikelyFile:
    path: str
    why: str


@dataclass(frozen=True)
class Consent:
    command: str
    allowed: bool | None = None  # None until it is answered


@dataclass(frozen=True)
class Approval:
    title: str | None = None  # in place of the proposal's, as is the body
    body: str | None = None
    confirm: str | None = None  # a question that this also says yes to
    as_written: bool = False


@dataclass(frozen=True)
class Run:
    id: str
    repo: str
    issue_number: int
    directory: str  # where its server was started, which decides whose clone is whose
    created: float
    owner: int  # the server that last took it up
    state: State = "queued"
    issue_title: str | None = None
    issue_url: str | None = None
    log: tuple[Entry, ...] = ()
    errors: tuple[str, ...] = ()
    consent: Consent | None = None
    located: tuple[LikelyFile, ...] = ()
    plan: Plan | None = None
    facts: Facts | None = None
    title: str = ""
    body: str = ""
    pr_url: str | None = None
    has_fix: bool = False  # set when the tests have ended, so also in a run that stops while describing


def logged(run: Run, entry: Entry) -> Run:
    return replace(run, log=(*run.log, entry))


def attach_fix(run: Run, fix: Proposal) -> Run:
    return replace(run, facts=fix.facts, title=fix.title, body=fix.body, has_fix=True)


def is_stopped_with_fix(run: Run) -> bool:
    """Return whether `run` failed or was cancelled after its tests, and so can still be reviewed."""
    return run.has_fix and STATUS[run.state] == "failed"


def started(run: Run) -> Result[Run, Problem]:
    return _move(run, "started", {"queued": "working"})


def ended(run: Run, state: State, *errors: str) -> Run:
    """What a worker has to say counts only while the run is still wanted."""
    if run.state == "cancelling":
        return replace(run, state="cancelled")
    return replace(run, state=state, errors=errors) if run.state in IN_POOL else run


def abandoned(run: Run) -> Run:
    """Its server is gone."""
    if run.state == "publishing":
        return replace(run, state="ready", errors=(PublishingStopped().explain(),))
    return ended(run, "failed", ServerStopped().explain())


def cancelled(run: Run) -> Result[Run, Problem]:
    at_once: dict[State, State] = dict.fromkeys(("queued", "needs_consent", "cancelled"), "cancelled")
    return _move(run, "cancelled", at_once | {"working": "cancelling", "cancelling": "cancelling"})


def rejected(run: Run) -> Result[Run, Problem]:
    if is_stopped_with_fix(run):
        return Success(replace(run, state="rejected", errors=()))
    return _move(replace(run, errors=()), "rejected", {"ready": "rejected", "rejected": "rejected"})


def answered(run: Run, shown: str, allowed: bool, owner: int) -> Result[Run, Problem]:
    if run.consent and spelled_out(run.consent.command) != shown:
        return Failure(BadRequest("command", "it is not the one that this run asks about"))
    consent = run.consent and replace(run.consent, allowed=allowed)
    return _move(replace(run, consent=consent, owner=owner), "answered", {"needs_consent": "queued"})


def answer_about(run: Run, command: str) -> bool | None:
    """An answer holds for the command that was shown, and the repository may have changed it since."""
    return run.consent.allowed if run.consent and run.consent.command == command else None


def claimed(run: Run, approval: Approval, owner: int) -> Result[Run, Problem]:
    """For publishing, with the reviewer's text, which is kept whether or not that works."""
    if run.state == "approved":
        return Success(run)
    is_reviewable = run.state == "ready" or is_stopped_with_fix(run)
    if not is_reviewable or not run.facts:
        return Failure(WrongState("approved", run.state))
    title = run.title if approval.title is None else approval.title
    body = run.body if approval.body is None else approval.body
    # An earlier attempt's warnings were about its own text. Those that still hold are given again.
    log = tuple(replace(entry, warning=False) if entry.stage == "create" else entry for entry in run.log)
    taken = replace(run, state="publishing", owner=owner, errors=(), log=log)
    text = with_text(run.facts, title, body).alt(_about_a_field)
    return text.map(lambda fit: replace(taken, title=fit.title, body=fit.body))


def says_yes(approval: Approval, question: str) -> bool:
    """To approve is to say "push". Any other question, such as whether to fork, needs a yes of its own."""
    return question.startswith(PLAIN_PUSH) or question == approval.confirm


def _about_a_field(problem: Problem) -> Problem:
    assert isinstance(problem, BadProposal)
    return BadRequest("title" if problem.file == TITLE_FILE else "body", problem.fault)


def _move(run: Run, action: str, moves: dict[State, State]) -> Result[Run, Problem]:
    if run.state not in moves:
        return Failure(WrongState(action, run.state))
    return Success(replace(run, state=moves[run.state]))
