"""What the model is shown of a branch, and how its answer is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.changes.branch import Branch
from autopr_core.changes.diff import fit, why_withheld
from autopr_core.changes.files import FileChange, by_importance
from autopr_core.commits.history import Change, fold
from autopr_core.commits.subject import TYPE_NAMES
from autopr_core.describe.description import Answer
from autopr_core.describe.unwrapping import unescape_description, unwrap_title
from autopr_core.errors import Problem
from autopr_core.errors.model import UnusableReply
from autopr_core.model.placeholders import is_placeholder, is_placeholder_title
from autopr_core.model.replies import object_in
from autopr_core.secrets import redact
from autopr_core.text import one_line, shorten

_CHARACTERS_PER_TOKEN = 3  # low on purpose: diffs are denser than prose
_RESERVED_TOKENS = 1_300  # for our instructions and for the reply
_SHORTEST_ENTRY = 120


@dataclass(frozen=True)
class Budget:
    """In characters."""

    commits: int
    files: int
    diff: int
    per_file: int


@dataclass(frozen=True)
class Material:
    commits: str
    files: str
    diff: str
    is_complete: bool  # then a look-up has nothing to add


def budgets(per_file: int, total: int, context_tokens: int | None) -> list[Budget]:
    """Tried in turn on an overflow: all, a fit for 8,000 tokens, for 4,000, and the commits alone."""

    def within(tokens: int) -> Budget:
        room = max(tokens - _RESERVED_TOKENS, 200) * _CHARACTERS_PER_TOKEN
        return Budget(min(room // 4, 20_000), min(room // 8, 6_000), min(room * 5 // 8, total), per_file)

    largest = context_tokens or 1_000_000
    steps = [within(tokens) for tokens in (largest, 7_000, 3_500) if tokens <= largest]
    return [*steps, Budget(steps[-1].commits, steps[-1].files // 2, 0, 0)]


def gather(branch: Branch, patches: Mapping[str, str], budget: Budget) -> Material:
    """`patches` must be sanitised already."""
    diff = fit(patches, budget.per_file, budget.diff)
    wanted = sum(1 for file in branch.files if file.churn and not why_withheld(file))
    return Material(
        commits=_listing([_commit_entry(change) for change in fold(branch.commits)], budget.commits),
        files=file_listing(branch.files, budget.files),
        diff=diff,
        is_complete=len(patches) == wanted and all(patch in diff for patch in patches.values()),
    )


def file_listing(files: Sequence[FileChange], limit: int) -> str:
    return _listing([_file_entry(file) for file in by_importance(files)], limit)


def read_answer(reply: str) -> Result[Answer, Problem]:
    return object_in(reply, "title", "description").bind(_answer)


def _answer(found: dict[str, Any]) -> Result[Answer, Problem]:
    title, description = found["title"], found["description"]
    if isinstance(description, list) and all(isinstance(item, str) for item in description):
        description = "\n".join(f"- {item.removeprefix('- ')}" for item in description)
    for name, value in [("title", title), ("description", description)]:
        if not isinstance(value, str):
            return Failure(UnusableReply(f"its {name} is not text"))
    title = unwrap_title(title)
    description = unescape_description(description)
    if is_placeholder_title(title):
        return Failure(UnusableReply("its title is empty, or is a placeholder"))
    if is_placeholder(description):
        return Failure(UnusableReply("its description is empty, or is a placeholder"))
    return Success(Answer(redact(title), redact(description), TYPE_NAMES.get(str(found.get("type")).lower())))


def _commit_entry(change: Change) -> str:
    message = change.message
    notes = [f"BREAKING CHANGE: {note}" for note in message.breaking_notes]
    return "\n".join(filter(None, [f"[{change.sha[:7]}] {message.subject.line}", message.prose, *notes]))


def _file_entry(file: FileChange) -> str:
    renamed = f"{file.old_path} -> " if file.old_path else ""
    withheld = f" ({reason}; not shown)" if (reason := why_withheld(file)) else ""
    return one_line(f"{file.status} {renamed}{file.path} +{file.added} -{file.removed}{withheld}")


def _listing(entries: Sequence[str], limit: int) -> str:
    if sum(len(entry) + 1 for entry in entries) <= limit:
        return "\n".join(entries)
    share = max(limit // len(entries), _SHORTEST_ENTRY)
    shown: list[str] = []
    used = 0
    for entry in (shorten(entry, share - 1) for entry in entries):
        if shown and (used + len(entry)) >= limit:
            return "\n".join([*shown, f"[{len(entries) - len(shown):,} more]"])
        shown.append(entry)
        used += len(entry) + 1
    return "\n".join(shown)
