"""What became of one issue, and when that may be used again."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from autopr_core.errors import Problem
from autopr_core.errors.loops import SharedBudgetSpent
from autopr_core.errors.model import PromptTooLong, UnusableReply
from autopr_core.errors.solving import BudgetSpent, NoFix, ProtectedPath, Unsure
from autopr_core.proposal import Ending, Facts, Usage

Published = Literal["created", "updated", "unchanged", "skipped"]
Dispatch = Literal["would_dispatch", "dispatched", "unconfirmed"]
Score = Literal["resolved", "unresolved", "ungraded", "ranked"]
Outcome = Ending | Published | Dispatch | Score | Literal["postponed"]

FAILURES: set[Outcome] = {"failed", "unsure", "out_of_budget", "postponed", "unconfirmed"}


@dataclass(frozen=True)
class Row:
    name: str
    outcome: Outcome
    detail: str = ""
    title: str = ""
    tests: str | None = None  # the verdict on the solver's own run of them
    tokens: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    ranking: tuple[str, ...] = ()
    folder: str | None = None
    url: str | None = None
    is_final: bool = True  # else the next run tries again
    reused: bool = False


def failed_row(name: str, problem: Problem, explanation: str) -> Row:
    outcome: Outcome = "postponed" if isinstance(problem, SharedBudgetSpent) else "failed"
    return Row(name, outcome, explanation, is_final=False)


def solved_row(name: str, facts: Facts, problem: Problem | None) -> Row:
    """A failure is final if it is the model's answer, and not an accident on the way to one."""
    answers = Unsure | BudgetSpent | NoFix | ProtectedPath | UnusableReply | PromptTooLong
    return Row(
        name,
        "postponed" if isinstance(problem, SharedBudgetSpent) else facts.outcome,
        facts.reason or ("A draft." if facts.draft else ""),
        facts.issue.title if facts.issue else "",
        facts.evidence.verdict if facts.evidence else None,
        facts.tokens,
        facts.timings.get("total", 0.0),
        is_final=problem is None or isinstance(problem, answers),
    )


def costs(rows: Sequence[Row]) -> dict[str, Any]:
    usage = sum((row.tokens for row in rows), Usage())
    return {"calls": usage.calls, "tokens": usage.total, "seconds": round(sum(r.seconds for r in rows), 3)}


def tally(rows: Sequence[Row]) -> dict[str, int]:
    outcomes = [row.outcome for row in rows]
    return {outcome: outcomes.count(outcome) for outcome in dict.fromkeys(outcomes)}


def batch_report(rows: Sequence[Row]) -> dict[str, Any]:
    shown = ("title", "outcome", "detail", "tests", "folder", "url", "reused")
    return {
        "issues": [
            {"issue": row.name, **{key: asdict(row)[key] for key in shown}, **costs([row])} for row in rows
        ],
        "total": {"issues": len(rows), "outcomes": tally(rows), **costs(rows)},
    }
