"""Splits a commit message into subject, prose, breaking notes and issues."""

import re
from dataclasses import dataclass

from autopr_core.commits.references import KEYWORD, REFERENCE, Reference, intended_closings, references
from autopr_core.commits.subject import ChangeType, Subject, parse_subject
from autopr_core.markdown.outline import Line, scan
from autopr_core.text import one_line, printable

MAX_MESSAGE = 100_000  # characters; the rest of a longer message is not read

_BREAKING = re.compile(r"(?:\#+ )?\**BREAKING[ -]CHANGES?(?:\**:\**|\**\s*$)")
_NO_NOTE = re.compile(r"(none|no|n/?a|no breaking changes?)\W*", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"([\w-]+-by|cc): .*<[^\s<@]+@[^\s<]+>|change-id: I|autopr-seal: |\W{0,4}generated with \["
    r"|\[(skip ci|ci skip)\]\s*$",
    re.I,
)
_TRAILER = re.compile(r"[A-Z][\w-]*-([Bb]y|I[dD]|Session|U(rl|RL)): \S")  # only where no sentence leads to it
_RELATION = r"refs?|references?|see(?: also)?|relate[sd](?:[ -]to)?|part[ -]of|issues?|re|towards?"
_ISSUE_LINE = re.compile(
    rf"(?:[-*] )?(?:(?:{KEYWORD}|{_RELATION}):? *(?:{REFERENCE}(?:[,;. ]|and\b)*+)++)++$", re.IGNORECASE
)
_MACHINE_TEXT = re.compile(
    r"^---\nupdated-dependencies:\n(?s:.*?)(?:^\.\.\.$|\Z)|^(?:\# )?Conflicts:(?:\n\#?\t.*)+", re.MULTILINE
)


@dataclass(frozen=True)
class Message:
    subject: Subject
    prose: str
    breaking: bool
    breaking_notes: tuple[str, ...]
    closes: tuple[Reference, ...]
    mentions: tuple[Reference, ...]  # named on a line such as "Refs #3", whether closed or not


def parse_message(text: str) -> Message:
    first, _, body = printable(text[:MAX_MESSAGE]).lstrip().partition("\n")
    subject = parse_subject(one_line(first))
    prose: list[str] = []
    notes: list[list[str]] = []
    mentions: list[Reference] = []
    current = prose
    lines = scan(_MACHINE_TEXT.sub("", body), comments=False)
    follows_text = False
    for line in lines:
        mid_sentence = follows_text and line.mask[:1].islower() and _runs_on(current[-1])
        if footer := _BREAKING.match(line.mask):
            note = line.raw[footer.end() :].strip()
            current, follows_text = (prose, False) if _NO_NOTE.fullmatch(note) else ([note], True)
            notes += [current] * follows_text
        elif _ISSUE_LINE.match(line.mask) and not mid_sentence:
            mentions += references(line.mask)
            current, follows_text = prose, False
        elif _BOOKKEEPING.match(line.mask) or (_TRAILER.match(line.mask) and not follows_text):
            current, follows_text = prose, False
        else:
            current.append(line.raw)
            follows_text = bool(line.raw.strip())

    real_notes = [note for note in map(_paragraphs, notes) if not _NO_NOTE.fullmatch(note)]
    return Message(
        subject=subject,
        prose=_paragraphs(prose),
        breaking=subject.breaking or bool(real_notes),
        breaking_notes=tuple(filter(None, real_notes)),
        closes=tuple(intended_closings(_own_words(subject, lines))),
        mentions=tuple(mentions),
    )


def _own_words(subject: Subject, lines: list[Line]) -> str:
    """Without code, and without the subject that a revert quotes: that speaks for the old commit."""
    quotes = subject.type is ChangeType.REVERT and (subject.conventional or '"' in subject.line)
    said = [
        line.mask
        for line in lines
        if not line.mask.startswith(("    ", "\t")) or _ISSUE_LINE.match(line.mask.strip())
    ]
    return "\n".join(["" if quotes else scan(subject.line, comments=False)[0].mask, "", *said])


def _runs_on(line: str) -> bool:
    return line[-1:].isalpha() or line.endswith(",")


def _paragraphs(lines: list[str]) -> str:
    return "\n".join(lines).rstrip().lstrip("\n")
