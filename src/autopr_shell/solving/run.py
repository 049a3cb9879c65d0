"""What a run of `solve` is given, and how far it has come."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from autopr_core.changes.branch import Revision
from autopr_core.github.issues import Issue
from autopr_core.github.repository import Route
from autopr_core.proposal import End, Ending, Facts, IssueFacts, Proposal, Response, Usage
from autopr_core.solving.plan import Plan
from autopr_core.solving.revision import Review, responses
from autopr_shell.credentials import fit_to_show
from autopr_shell.git import Git
from autopr_shell.index.snapshot import Snapshot
from autopr_shell.progress import Progress, Report
from autopr_shell.settings import Settings
from autopr_shell.solving.budget import SharedBudget
from autopr_shell.solving.metered import MeteredModel


@dataclass(frozen=True)
class Request:
    issue: Issue
    base: Revision
    root: Path  # where the repository's template is read from
    out: Path
    transcript: Path
    route: Route | None = None  # None keeps the flow off GitHub
    may_set_up: Callable[[str], bool] = lambda _: True
    review: Review | None = None  # then `issue` is the pull request, and `base` its head
    snapshot: Snapshot | None = None  # of `base`, where several runs share one
    budget: SharedBudget | None = None
    resumes: bool = False  # the replies in `transcript` are used again while the prompts are the same
    # Called with each version of the fix and its directory: `out`, or a backup for unverified edits.
    on_saved: Callable[[Proposal, Path], None] = lambda _proposal, _directory: None


@dataclass
class Run:
    git: Git
    settings: Settings
    request: Request
    report: Report
    model: MeteredModel | None = None
    plan: Plan | None = None
    is_fix_saved: bool = False
    begun: dict[str, float] = field(default_factory=lambda: {"start": time.monotonic()})  # by stage

    @property
    def deadline(self) -> float:
        return self.begun["start"] + self.settings.max_seconds

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.begun["start"]

    def begin(self, stage: str, message: str) -> None:
        self.begun[stage] = time.monotonic()
        self.report(Progress(stage, message))

    def responses(self, changed: Collection[str]) -> tuple[Response, ...] | None:
        replies = (exchange.reply for exchange in self.model.exchanges) if self.model else ()
        review = self.request.review
        return tuple(responses(review.points, replies, changed)) if review else None

    def facts(self, outcome: Ending, reason: str | None = None, changed: Collection[str] = ()) -> Facts:
        issue, base = self.request.issue, self.request.base
        ends = [*list(self.begun.values())[1:], time.monotonic()]
        timings = {stage: end - start for (stage, start), end in zip(self.begun.items(), ends, strict=True)}
        return Facts(
            format_version=1,
            outcome=outcome,
            reason=reason,
            stage=list(self.begun)[-1] if reason else None,
            repository=issue.repository,
            base=End(base.branch, base.sha),
            base_is_named=bool(self.settings.named_base),
            issue=IssueFacts(issue.number, fit_to_show(issue.title)),
            responses=self.responses(changed),
            plan=self.plan,
            model=self.model.endpoint.model if self.model else None,
            replay=bool(self.settings.replay),
            tokens=self.model.usage if self.model else Usage(),
            timings={
                name: round(seconds, 3) for name, seconds in (timings | {"total": self.seconds}).items()
            },
        )
