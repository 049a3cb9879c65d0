"""Cuts our text into blocks, and finds them again in a body that a person may have edited.

Each section gives up to three: its label, its text, and a last paragraph that only links issues.
So a note under a heading freezes nothing, and a reworded summary does not hold back a `Closes`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from autopr_core.commits.references import KEYWORD, REFERENCE
from autopr_core.live_pr.record import COMMENT, Written, digest
from autopr_core.markdown.outline import BOLD, BOX, scan, sections

Lines = list[str]
Span = tuple[int, int]

EVIDENCE_HEADING = "## Evidence"
PLAN_HEADING = "## Plan"
REVISION_HEADING = "## The latest revision"
PLAN_HEADINGS = (PLAN_HEADING, REVISION_HEADING)

_MAX_SECTIONS = 25  # further ones join the last, which bounds the comment's size
_RESERVED_HEADINGS = (EVIDENCE_HEADING, *PLAN_HEADINGS)  # these follow a template of any length
_KEY_LENGTH = 6  # a label's key; the keys of the blocks under it are a letter longer
# Characters hashed in one refresh, and for each try. A block that is not found by then stays as it is.
_SEARCH_BUDGET, _COST_OF_A_TRY = 300_000_000, 500
_ISSUE_LINKS = re.compile(rf"(?:(?:{KEYWORD}|refs):? (?:{REFERENCE}[,. \n]*+)++)++", re.IGNORECASE)


@dataclass(frozen=True)
class Keyed:
    """A section, with the key that its label gives it."""

    key: str
    label: str
    level: int
    start: int
    text: str


def keyed_sections(body: str) -> list[Keyed]:
    lines, found, start = scan(body), [], 0
    seen: Counter[str] = Counter()
    for section in sections(lines):
        seen[section.label] += 1
        key = digest(f"{seen[section.label]} {section.label}")[:_KEY_LENGTH] if section.level else ""
        text = "".join(f"{line.raw}\n" for line in lines[section.start : section.end])
        found.append(Keyed(key, section.label, section.level, start, text))
        start += text.count("\n")
    return found


def split(body: str, known: Collection[str] | None = None) -> dict[str, Lines]:
    """A bold or plain label that is not `known` is part of our prose, and stays with the section above."""
    texts: dict[str, str] = {}
    key = ""
    for section in keyed_sections(body):
        limit = _MAX_SECTIONS
        if section.label in _RESERVED_HEADINGS:
            limit += len(_RESERVED_HEADINGS)
        if (section.level < BOLD or known is None or section.key in known) and len(texts) <= limit:
            key = section.key
        texts[key] = texts.get(key, "") + section.text
    return {key + letter: block for key, text in texts.items() for letter, block in _blocks(text, bool(key))}


def fingerprints(text: str) -> list[str]:
    """Of each paragraph, ticks included: enough to tell later whether a person changed any."""
    return [
        digest(part)[:6]
        for section in keyed_sections(text)
        for part in section.text.split("\n\n")
        if part.strip()
    ]


def is_label(key: str) -> bool:
    return len(key) == _KEY_LENGTH


def label_of(key: str) -> str:
    """Empty for what stands before the first label."""
    return key if is_label(key) else key[:-1]


def is_links(key: str) -> bool:
    return key.endswith("i")


def content_hash(lines: Lines) -> str:
    return digest("\n".join(map(_unticked, lines)))


def locate(lines: Lines, written: Sequence[Written]) -> dict[str, Span]:
    """Where each unchanged block stands now. A person may have moved it, or written around it."""
    plain = [_unticked(line) for line in lines]
    free = [not COMMENT.search(line) for line in lines]
    text, offsets = "\n".join(plain), list(accumulate((len(line) + 1 for line in plain), initial=0))
    spans: dict[str, Span] = {}
    budget = _SEARCH_BUDGET

    def find(block: Written, first: int, last: int) -> None:
        nonlocal budget
        for start in range(first, last - block.lines + 1) if block.lines > 0 else ():
            end = start + block.lines
            if (budget := budget - _COST_OF_A_TRY - offsets[end] + offsets[start]) < 0:
                return
            if (
                plain[start]
                and plain[end - 1]
                and digest(text[offsets[start] : offsets[end]]) == block.hash
                and all(free[start:end])
            ):
                spans[block.key], free[start:end] = (start, end), [False] * block.lines
                return

    for label in (block for block in written if is_label(block.key)):
        find(label, 0, len(lines))
    starts = [start for start, _ in spans.values()]
    # Short blocks repeat ("N/A"), so each is looked for under its own label, and those without one last.
    for block in sorted((b for b in written if not is_label(b.key)), key=lambda b: b.key[:-1] not in spans):
        if label_span := spans.get(block.key[:-1]):
            find(block, label_span[1], min((n for n in starts if n >= label_span[1]), default=len(lines)))
        else:
            find(block, 0, len(lines))
    return spans


def _blocks(section: str, has_label: bool) -> Iterator[tuple[str, Lines]]:
    label, _, rest = section.partition("\n\n") if has_label else ("", "", section)
    text, _, links = rest.rstrip().rpartition("\n\n")
    if not _ISSUE_LINKS.fullmatch(links):
        text, links = rest, ""
    for letter, block in [("", label), ("t", text), ("i", links)]:
        if block.strip():
            yield letter, re.sub(r"\A\s*\n", "", block.rstrip()).split("\n")


def _unticked(line: str) -> str:
    return (BOX.sub(r"\1 \3", line, count=1) if BOX.match(line) else line).rstrip()
