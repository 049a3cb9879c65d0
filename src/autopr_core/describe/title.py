"""Chooses the commit that matters most, and words the title."""

import re
from collections.abc import Collection, Sequence
from enum import Enum

from autopr_core.changes.files import FileChange, by_importance
from autopr_core.changes.kinds import Kind
from autopr_core.commits.history import Change
from autopr_core.commits.references import Reference, defuse_closings
from autopr_core.commits.subject import ChangeType, Subject, parse_subject
from autopr_core.github.limits import MAX_TITLE
from autopr_core.text import count, one_line, shorten

_ENOUGH_SUBJECTS = 5
_TYPE_OF_KIND = {Kind.DOCS: ChangeType.DOCS, Kind.TEST: ChangeType.TEST}
_TIER = {
    ChangeType.FEATURE: 4,
    ChangeType.FIX: 3,
    ChangeType.PERFORMANCE: 3,
    ChangeType.REVERT: 2,
    ChangeType.REFACTOR: 2,
    ChangeType.STYLE: 0,
}
_PLAIN_TIER = 3
_SUPPORTING = {ChangeType.DOCS, ChangeType.TEST, ChangeType.DEPENDENCIES}
_FIRST_COMMIT_BONUS = 5


class Habit(Enum):
    CONVENTIONAL = "conventional"
    PLAIN = "plain"


def habit_of(subjects: Sequence[str]) -> Habit | None:
    """None when the history is too short or too mixed to tell."""
    if len(subjects) < _ENOUGH_SUBJECTS:
        return None
    share = sum(parse_subject(line).conventional for line in subjects) / len(subjects)
    return Habit.CONVENTIONAL if share >= 0.6 else Habit.PLAIN if share <= 0.2 else None


def style_examples(subjects: Sequence[str], habit: Habit | None) -> list[str]:
    typical = [
        s for s in map(parse_subject, subjects) if habit and s.conventional == (habit is Habit.CONVENTIONAL)
    ]
    return [shorten(subject.line, 100) for subject in typical if not subject.is_follow_up][:_ENOUGH_SUBJECTS]


def lead_of(changes: Sequence[Change]) -> Change:
    best = max(map(_standing, changes))
    rivals = [change for change in changes if _standing(change) == best]
    # A branch is usually started for its first such commit; a later one must open new ground to beat it.
    touched = {file.path for file in rivals[0].files}
    return max(rivals, key=lambda c: _size(c) * _FIRST_COMMIT_BONUS if c is rivals[0] else _size(c, touched))


def _standing(change: Change) -> tuple[bool, bool, bool, int]:
    subject = change.message.subject
    if subject.conventional and subject.type:
        tier = _TIER.get(subject.type, 1)
    else:
        supporting = subject.type in _SUPPORTING or (change.files and not _source(change.files))
        tier = 1 if supporting else _PLAIN_TIER
    return not subject.says_nothing, change.message.breaking, not subject.is_follow_up, tier


def _size(change: Change, without: Collection[str] = ()) -> int:
    own_work = [file for file in change.files if file.kind is not Kind.GENERATED]
    return sum(file.churn for file in _source(own_work) or own_work if file.path not in without)


def _source(files: Sequence[FileChange]) -> list[FileChange]:
    return [file for file in files if file.kind is Kind.SOURCE]


def title_from_commits(lead: Subject, branch: str | None, files: Sequence[FileChange]) -> str:
    """When no commit says anything ("wip"), the branch's name or its files have to."""
    if not lead.says_nothing or lead.conventional:
        return lead.line
    words = re.findall(r"[A-Z]+-\d+|[^\W_]+", (branch or "").rpartition("/")[2])
    if sum(word.isalpha() for word in words) >= 2:
        return capitalised(" ".join(words))
    main, *others = by_importance(files)
    verb = {"A": "Add", "D": "Remove"}.get(main.status, "Update")
    return f"{verb} {main.path}" + (f" and {count(len(others), 'other file')}" if others else "")


def in_habit(title: str, habit: Habit | None, change_type: ChangeType | None, *, breaking: bool) -> str:
    """Brings a model's title into the repository's style without asking again."""
    subject = parse_subject(title)
    if subject.conventional and habit is Habit.PLAIN:
        return capitalised(subject.summary)
    if not subject.conventional and habit is Habit.CONVENTIONAL:
        prefix = "build(deps)" if change_type is ChangeType.DEPENDENCIES else change_type or ChangeType.CHORE
        summary = title[0].lower() + title[1:] if title.split()[0].istitle() else title
        subject = parse_subject(f"{prefix}: {summary}")
    if subject.conventional and breaking and not subject.breaking:
        return f"{subject.line.removesuffix(subject.summary).rstrip()[:-1]}!: {subject.summary}"
    return subject.line


def safe_title(title: str, may_close: Collection[Reference]) -> str:
    """A squash merge makes the title a commit subject, where a closing keyword acts."""
    title = defuse_closings(one_line(title), may_close)
    if len(title) < MAX_TITLE:
        return title
    # A cut inside a code span would free a mention, and one inside "#123" would name another issue.
    cut = shorten(title.replace("@", "＠"), MAX_TITLE - 1)
    return re.sub(r"(?<!\d)\d+…$", "…", cut)


def type_of(subject: Subject, files: Sequence[FileChange], hint: ChangeType | None) -> ChangeType | None:
    """A conventional title decides. For a plain one, the files know best when they are all of one kind."""
    if subject.conventional:
        return subject.type
    kinds = {file.kind for file in files}
    return (_TYPE_OF_KIND.get(kinds.pop()) if len(kinds) == 1 else None) or hint or subject.type


def capitalised(text: str) -> str:
    """Leaves identifiers such as `iOS` and `get_diff` as they are."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
