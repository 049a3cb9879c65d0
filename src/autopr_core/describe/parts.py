"""Writes the pieces of a body as safe Markdown, at a chosen level of detail."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from autopr_core.changes.files import FileChange, by_importance
from autopr_core.changes.kinds import Kind
from autopr_core.commits.history import Change
from autopr_core.commits.references import Reference
from autopr_core.commits.subject import ChangeType
from autopr_core.describe.description import Description
from autopr_core.markdown.prose import tidy
from autopr_core.markdown.safety import code_span, safe_line, safe_markdown
from autopr_core.text import count, shorten

_LONGEST_SUBJECT = 1_000
_LONGEST_PATH = 200


@dataclass(frozen=True)
class Detail:
    commits: int
    commit_prose: int  # characters for each commit
    files: int  # names for each kind
    prose: int  # characters for the summary, and again for the breaking notes
    issues: int


# Tried in turn until the body fits. The lists give way first, and closing keywords last.
DETAILS = [
    Detail(commits=100, commit_prose=2_000, files=6, prose=30_000, issues=3_000),
    Detail(commits=100, commit_prose=0, files=6, prose=30_000, issues=3_000),
    Detail(commits=20, commit_prose=0, files=3, prose=30_000, issues=3_000),
    Detail(commits=10, commit_prose=0, files=3, prose=4_000, issues=3_000),
    Detail(commits=3, commit_prose=0, files=1, prose=1_000, issues=50),
]
_MOST_COMMITS_WITH_PROSE = 20
_LONGEST_UNFOLDED = 1_000  # characters of commit prose; more would bury the list


@dataclass(frozen=True)
class Parts:
    summary: str
    commits: str
    commits_add_news: bool  # False when the list would only repeat the title
    files: str
    breaking_notes: str
    how_to_test: str
    closes: tuple[Reference, ...]
    related: tuple[Reference, ...]
    type: ChangeType | None
    breaking: bool
    all_conventional: bool
    kinds: frozenset[Kind]


def write_parts(description: Description, detail: Detail, test_command: str | None, notice: str) -> Parts:
    closes = description.closes[: detail.issues]
    notes = [notice] if notice else []
    if unlisted := len(description.closes) - len(closes):
        notes.append(f"The commits close {count(unlisted, 'more issue')} than fit here.")
    summary = _prose(description.summary, detail.prose, closes)
    return Parts(
        summary="\n\n".join([summary, *(f"_{note}_" for note in notes)]),
        commits=_commit_list(description, detail, closes),
        commits_add_news=len(description.changes) > 1,
        files=_file_summary(description.files, detail.files),
        breaking_notes=_breaking_notes(description, detail, closes),
        how_to_test=_how_to_test(description.files, test_command),
        closes=closes,
        related=description.related[: detail.issues],
        type=description.type,
        breaking=description.breaking,
        all_conventional=all(change.message.subject.conventional for change in description.changes),
        kinds=frozenset(file.kind for file in description.files),
    )


def _prose(text: str, limit: int, closes: Sequence[Reference]) -> str:
    safe = safe_markdown(tidy(shorten(text, limit)), closes)
    return safe if len(text) <= limit else f"{safe}\n\n_Shortened to fit._"


def _commit_list(description: Description, detail: Detail, closes: Sequence[Reference]) -> str:
    changes = [change for change in description.changes if change.message.subject.line]
    telling = [c for c in changes if c.message.prose or not c.message.subject.says_nothing] or changes
    distinct = list({(c.message.subject.line, c.message.prose): c for c in telling}.values())
    listed = distinct[: detail.commits]
    items = [f"- {_subject(change, closes)}" for change in listed]
    if left_out := len(distinct) - len(listed):
        items.append(f"- … and {count(left_out, 'more commit')}, left out to fit")

    # A model has read the commits' prose, and has put what matters in the summary.
    if not (description.from_commits and detail.commit_prose and len(distinct) <= _MOST_COMMITS_WITH_PROSE):
        return "\n".join(items)
    explained = {
        index: _with_prose(items[index], _prose(change.message.prose, detail.commit_prose, closes), closes)
        for index, change in enumerate(listed)
        if change.message.prose not in ("", description.summary)
    }
    if sum(map(len, explained.values())) <= _LONGEST_UNFOLDED:
        return "\n".join(explained.get(index, item) for index, item in enumerate(items)).rstrip()
    folded = ["<details>\n<summary>What the commits say</summary>\n", *explained.values(), "</details>"]
    return "\n".join([*items, "", *folded])


def _with_prose(item: str, prose: str, closes: Sequence[Reference]) -> str:
    return safe_markdown(f"{item}\n\n{textwrap.indent(prose.expandtabs(4), '  ')}", closes) + "\n"


def _subject(change: Change, closes: Sequence[Reference]) -> str:
    return safe_line(shorten(change.message.subject.line, _LONGEST_SUBJECT), closes)


def _breaking_notes(description: Description, detail: Detail, closes: Sequence[Reference]) -> str:
    messages = [change.message for change in description.changes if change.message.breaking]
    notes = [note for message in messages for note in message.breaking_notes or [message.subject.line]]
    if description.breaking and not notes:
        notes = [description.title]
    return _prose("\n\n".join(dict.fromkeys(notes)), detail.prose, closes)


def _file_summary(files: Sequence[FileChange], names: int) -> str:
    groups: dict[Kind, list[FileChange]] = {}
    for file in by_importance(files):
        groups.setdefault(file.kind, []).append(file)
    rows = ["| Files | Lines | |", "| --- | --- | --- |"]
    for kind, group in groups.items():
        added, removed = sum(file.added for file in group), sum(file.removed for file in group)
        listed = _names(group, names).replace("|", "\\|")
        rows.append(f"| {kind} ({len(group):,}) | +{added:,} −{removed:,} | {listed} |")
    return "\n".join(rows)


def _names(files: Sequence[FileChange], limit: int) -> str:
    more = f" and {len(files) - limit:,} more" if len(files) > limit else ""
    return ", ".join(map(_name, files[:limit])) + more


def _name(file: FileChange) -> str:
    name = code_span(shorten(file.path, _LONGEST_PATH))
    if file.old_path:
        name = f"{code_span(shorten(file.old_path, _LONGEST_PATH))} → {name}"
    notes = {
        "new": file.status == "A",
        "deleted": file.status == "D",
        "submodule": file.submodule,
        "binary": file.binary,
    }
    noted = ", ".join(note for note, applies in notes.items() if applies)
    return f"{name} ({noted})" if noted else name


def _how_to_test(files: Sequence[FileChange], test_command: str | None) -> str:
    if all(file.kind is Kind.DOCS for file in files):
        return "N/A"
    step = f"Run {code_span(test_command)}." if test_command else "Run the project's tests."
    tests = [file for file in by_importance(files) if file.kind is Kind.TEST and file.status != "D"]
    return f"{step} Changed here: {_names(tests, 5)}." if tests else step
