"""What the API takes and gives."""

from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import BaseModel, Field

from autopr_core.proposal import Usage
from autopr_core.runs.patch import FileDiff, spelled_out, split_patch
from autopr_core.runs.pipeline import Step, progress_of, steps_of
from autopr_core.runs.run import STATUS, Consent, Entry, LikelyFile, Run, State, Status, is_stopped_with_fix
from autopr_core.solving.plan import Plan
from autopr_core.testing.evidence import Evidence


class NewRun(BaseModel, extra="forbid"):
    repo: Annotated[
        str | None,
        Field(
            pattern=r"^[A-Za-z0-9_-]{1,100}/[A-Za-z0-9_.-]{1,100}$",
            description="Default: the repository that the server was started in.",
            examples=["owner/name"],
        ),
    ] = None
    issue_number: Annotated[int, Field(strict=True, ge=1, lt=10**10, examples=[42])]


class Answer(BaseModel, extra="forbid"):
    command: str = Field(description="The run's `consent.command`, as you saw it.", examples=["npm ci"])
    allow: bool = Field(
        strict=True, description="With false, the run goes on without the command.", examples=[True]
    )


class Decision(BaseModel, extra="forbid"):
    title: str | None = Field(None, description="In place of the proposal's.", examples=["Round the totals"])
    body: str | None = Field(None, description="In place of the proposal's.")
    confirm: str | None = Field(None, description="The `question` of an earlier refusal, to say yes to it.")
    as_written: bool = Field(False, description="Keep the mentions, closings and commands that you added.")


class Started(BaseModel):
    run_id: str
    status: Status


class Summary(Started):
    state: State = Field(description="Finer than `status`.")
    repo: str
    issue_number: int
    issue_title: str | None
    issue_url: str | None
    created: datetime
    pr_url: str | None

    @classmethod
    def of(cls, run: Run, **more: object) -> Self:
        created = datetime.fromtimestamp(run.created, UTC)
        return cls.model_validate(
            vars(run) | {"run_id": run.id, "status": STATUS[run.state], "created": created} | more
        )


class ProposalView(BaseModel):
    title: str
    body: str
    draft: bool = Field(description="Whether there is a doubt about the fix, which the body names first.")
    evidence: Evidence | None


class Cost(BaseModel):
    model: str | None
    tokens: Usage
    seconds: float


class RunView(Summary):
    step_log: list[Entry] = Field(description="What was reported, with times in seconds since 1970.")
    errors: list[str] = Field(description="Why the run failed, or why the last approval did.")
    steps: list[Step]
    progress: float = Field(description="From 0 to 1.")
    consent: Consent | None = Field(description="The set-up command, if it needs a yes.")
    located: list[LikelyFile]
    plan: Plan | None
    cost: Cost | None
    diffs: list[FileDiff]
    proposal: ProposalView | None


def view_of(run: Run, patch: bytes) -> RunView:
    facts = run.facts
    is_proposed = STATUS[run.state] == "done" or is_stopped_with_fix(run)
    proposal = facts and ProposalView(
        title=run.title, body=run.body, draft=facts.draft, evidence=facts.evidence
    )
    return RunView.of(
        run,
        step_log=run.log,
        steps=steps_of(run),
        progress=progress_of(run),
        consent=run.consent and Consent(spelled_out(run.consent.command), run.consent.allowed),
        cost=facts and Cost(model=facts.model, tokens=facts.tokens, seconds=facts.timings.get("total", 0)),
        diffs=split_patch(patch) if is_proposed else [],
        proposal=proposal if is_proposed else None,
    )
