"""The result of one check, and how a list of them is shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from autopr_core.errors import Problem

Status = Literal["passed", "failed", "skipped"]

_MARKS: dict[Status, str] = {"passed": "ok", "failed": "FAILED", "skipped": "skipped"}


@dataclass(frozen=True)
class Finding:
    status: Status
    detail: str
    fix: str | None = None


Checks = dict[str, Finding]  # by name, in the order in which they are shown


def passed(detail: str) -> Finding:
    return Finding("passed", detail)


def failed(detail: str, fix: str) -> Finding:
    return Finding("failed", detail, fix)


def skipped(detail: str, fix: str | None = None) -> Finding:
    """The check could not be made, which says nothing either way."""
    return Finding("skipped", detail, fix)


def from_problem(problem: Problem, status: Status = "failed") -> Finding:
    cause, next_step = (text.format_map(vars(problem)) for text in (problem.cause, problem.next_step))
    return Finding(status, cause, next_step)


def waiting_for(check: str, names: Sequence[str]) -> Checks:
    return dict.fromkeys(names, skipped(f"Not checked until `{check}` passes."))


def is_healthy(checks: Checks) -> bool:
    return all(finding.status != "failed" for finding in checks.values())


def render(checks: Checks) -> str:
    counts = Counter(finding.status for finding in checks.values())
    return "\n".join([*_rows(checks), "", ", ".join(f"{counts[status]} {status}" for status in _MARKS)])


def _rows(checks: Checks) -> Iterator[str]:
    width = max(map(len, checks))
    for name, finding in checks.items():
        label = f"{_MARKS[finding.status]:<8} {name:<{width}}  "
        text = finding.detail + (f"\n→ {finding.fix}" if finding.fix else "")
        yield label + text.replace("\n", "\n" + " " * len(label))
