"""Folds a branch's commits into the changes that stand: fixups absorbed, reverted work gone."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autopr_core.changes.files import FileChange
from autopr_core.commits.message import Message, parse_message

_AUTOSQUASH = re.compile(r"(fixup|squash|amend)! (?:(?:fixup|squash|amend)! )*(.*)")
_MERGE = re.compile(
    r"Merge (?:(?:remote-tracking )?branch(?:es)? ['\"]|(?:tag|commit) '|pull request #"
    r"|(?:origin/\S+|upstream/\S+|main|master|develop|[0-9a-f]{40})(?: into \S+)?$)"
)
_REVERTED_SHA = re.compile(r"^This reverts commit ([0-9a-f]{7,64})", re.MULTILINE)
_REVERTED_SUBJECT = re.compile(r'(?:Revert "(.+)"|Reapply "(.+)"|revert: "?(.+?)"?)(?: \(#\d+\))?')
_SHORT_SHA = 7
_FARTHEST_FIXUP = 200  # commits back, for one that names only the start of a subject


@dataclass(frozen=True)
class Commit:
    sha: str
    text: str
    files: tuple[FileChange, ...] = ()  # left empty on a very long branch


@dataclass(frozen=True)
class Change:
    sha: str
    message: Message
    files: tuple[FileChange, ...]


def fold(commits: Sequence[Commit]) -> list[Change]:
    """Takes and gives the oldest first. Empty only when `commits` is."""
    changes: list[Change] = []
    position: dict[str, int] = {}  # by subject line, and by short hash
    reverts: dict[int, list[int]] = {}
    fixups: defaultdict[int, list[Change]] = defaultdict(list)
    for commit in commits:
        change = Change(commit.sha, parse_message(commit.text), commit.files)
        line = change.message.subject.line
        if squash := _AUTOSQUASH.fullmatch(line):
            verb, named = squash.groups()
            body = commit.text.lstrip().partition("\n")[2]
            if (target := _find(named, position, changes)) is not None:
                if verb == "amend":
                    changes[target] = replace(changes[target], message=parse_message(body))
                fixups[target].append(change)
                position[changes[target].message.subject.line] = target
                position[commit.sha[:_SHORT_SHA]] = len(commits)  # undoing a fixup undoes no change
                continue
            change = replace(change, message=parse_message(body if verb == "amend" else f"{named}\n{body}"))
        elif _MERGE.match(line):
            continue
        elif undone := [n for n in _reverted(change.message, position) if n < len(changes)]:
            reverts[len(changes)] = undone
        position[change.message.subject.line] = position[commit.sha[:_SHORT_SHA]] = len(changes)
        changes.append(change)

    gone: set[int] = set()
    for revert, undone in reversed(reverts.items()):  # newest first, since a revert may itself be reverted
        if revert not in gone:
            gone |= {revert, *undone}
    standing = [_absorb(change, fixups[n]) for n, change in enumerate(changes) if n not in gone]
    return standing or [Change(last.sha, parse_message(last.text), last.files) for last in commits[-1:]]


def _find(named: str, position: dict[str, int], changes: Sequence[Change]) -> int | None:
    """As git does it: by subject, by hash, or by the start of a subject."""
    index = position.get(
        named, position.get(named[:_SHORT_SHA]) if re.fullmatch("[0-9a-f]+", named) else None
    )
    if index is not None and index < len(changes):
        return index
    recent = range(len(changes))[-_FARTHEST_FIXUP:]
    return next((n for n in recent if changes[n].message.subject.line.startswith(named)), None)


def _absorb(target: Change, fixups: Sequence[Change]) -> Change:
    """An `amend!` has replaced the target's message already, and with it what earlier fixups said."""
    if not fixups:
        return target
    said, prose = [target.message], [target.message.prose]
    for message in (fixup.message for fixup in fixups):
        if message.subject.line.startswith("amend"):
            del said[1:], prose[1:]
        else:
            said.append(message)
            prose += [message.prose] * message.subject.line.startswith("squash")
    merged = Message(
        subject=target.message.subject,
        prose="\n\n".join(filter(None, prose)),
        breaking=any(message.breaking for message in said),
        breaking_notes=tuple(note for message in said for note in message.breaking_notes),
        closes=tuple(issue for message in said for issue in message.closes),
        mentions=tuple(issue for message in said for issue in message.mentions),
    )
    return Change(target.sha, merged, tuple(file for change in (target, *fixups) for file in change.files))


def _reverted(message: Message, position: dict[str, int]) -> list[int]:
    """Reverts that were squashed into one name several commits."""
    names = [sha[:_SHORT_SHA] for sha in _REVERTED_SHA.findall(message.prose)]
    # A rebase leaves the hash stale, so the quoted subject counts too.
    if position.keys().isdisjoint(names) and (quoted := _REVERTED_SUBJECT.fullmatch(message.subject.line)):
        names = [quoted[1] or quoted[3] or f'Revert "{quoted[2]}"']
    return [position[name] for name in names if name in position]
