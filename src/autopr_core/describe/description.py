"""Gathers the facts of a pull request, from the commits and from a model's answer if there is one."""

from dataclasses import dataclass

from autopr_core.changes.branch import Branch
from autopr_core.changes.files import FileChange
from autopr_core.commits.history import Change, fold
from autopr_core.commits.references import Reference, unique
from autopr_core.commits.subject import ChangeType, parse_subject
from autopr_core.describe.title import (
    Habit,
    capitalised,
    in_habit,
    lead_of,
    safe_title,
    title_from_commits,
    type_of,
)
from autopr_core.markdown.safety import inert_title
from autopr_core.text import one_line


@dataclass(frozen=True)
class Answer:
    title: str
    description: str
    type: ChangeType | None = None


@dataclass(frozen=True)
class Description:
    """Only the title is safe yet; `autopr_core.describe.parts` disarms the rest as it writes."""

    title: str
    summary: str
    type: ChangeType | None
    breaking: bool
    changes: tuple[Change, ...]
    from_commits: bool
    closes: tuple[Reference, ...]
    related: tuple[Reference, ...]
    files: tuple[FileChange, ...]


def needs_model(branch: Branch) -> bool:
    """One commit with a body is already its author's description."""
    return len(branch.commits) > 1 or not fold(branch.commits)[0].message.prose


def describe(branch: Branch, answer: Answer | None = None, habit: Habit | None = None) -> Description:
    changes = fold(branch.commits)
    lead = lead_of(changes)
    closes = unique(issue for change in changes for issue in change.message.closes)
    mentions = unique(issue for change in changes for issue in change.message.mentions)
    breaking = any(change.message.breaking for change in changes)

    if answer:
        written = parse_subject(inert_title(one_line(answer.title)))
        hint = type_of(written, branch.files, answer.type)
        title = in_habit(written.line, habit, hint or lead.message.subject.type, breaking=breaking)
        summary, breaking = answer.description, breaking or written.breaking
    else:
        hint = None
        title = title_from_commits(lead.message.subject, branch.head.branch, branch.files)
        summary = lead.message.prose
    final_title = safe_title(title, closes)
    if not summary or (not answer and len(title) > len(final_title)):
        summary = f"{_as_sentence(title)}\n\n{summary}"

    closed = set(closes)
    return Description(
        title=final_title,
        summary=summary,
        type=type_of(parse_subject(final_title), branch.files, hint),
        breaking=breaking,
        changes=tuple(changes),
        from_commits=not answer,
        closes=tuple(closes),
        related=tuple(issue for issue in mentions if issue not in closed),
        files=branch.files,
    )


def _as_sentence(title: str) -> str:
    words = capitalised(parse_subject(title).summary)
    return f"{words}." if words[-1].isalnum() else words
