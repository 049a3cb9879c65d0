"""The test results in a body: the warnings at its top, and the text under its Evidence heading.

A block that a user edited is never refreshed, but results must follow the head. So they are
kept out of the blocks, and the hidden comment tracks them line by line.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from autopr_core.live_pr.blocks import EVIDENCE_HEADING, Lines, keyed_sections
from autopr_core.live_pr.record import LineHash, digest
from autopr_core.live_pr.result_patterns import is_result_line, mentions_results

WARNING_MARKER = "> [!WARNING]"
_EVIDENCE_LEVEL = 2
_MAX_RECORDED_LINES = 60  # bounds the size of the hidden comment
_TABLE_MARKUP = re.compile(r"\| \| Result \||\|[-:| ]+")


@dataclass(frozen=True)
class Results:
    warnings: Lines = field(default_factory=list)  # alerts, each followed by a blank line
    evidence: Lines = field(default_factory=list)


def split_results(body: str) -> tuple[Results, str]:
    """Return the results in a proposal's `body`, and the body without them. The heading stays."""
    lines = body.split("\n")
    evidence: Lines = []
    if section := find_evidence_section(lines):
        evidence = "\n".join(lines[section.start : section.stop]).strip("\n").split("\n")
        lines[section.start : section.stop] = [""]

    warnings: Lines = []
    remaining: Lines = []
    position = 0
    is_leading = True
    for paragraph in find_paragraphs(lines):
        paragraph_lines = lines[paragraph.start : paragraph.stop]
        is_warning = is_warning_marker(paragraph_lines[0])
        is_leading = is_leading and is_warning
        if is_leading or (is_warning and any(map(mentions_results, paragraph_lines))):
            warnings += [*paragraph_lines, ""]
            remaining += lines[position : paragraph.start]
            position = paragraph.stop + 1
    return Results(warnings, evidence), "\n".join(remaining + lines[position:])


def hash_generated_lines(lines: Lines, is_user_edited: Callable[[str], bool]) -> tuple[LineHash, ...]:
    """Hash each line that states a result, except those that a user wrote into the proposal."""
    hashes = []
    for paragraph in find_paragraphs(lines):
        is_edited = is_user_edited("\n".join(lines[paragraph.start : paragraph.stop]))
        for index in paragraph:
            if not is_markup(lines[index]) and (not is_edited or is_result_line(lines[index])):
                hashes.append(hash_line(lines[index]))
    return tuple(hashes[:_MAX_RECORDED_LINES])


def hash_line(line: str) -> LineHash:
    text = strip_quote(line)
    return len(text), digest(text)


def strip_quote(line: str) -> str:
    return line.removeprefix(">").strip()


def find_evidence_section(lines: Lines) -> range | None:
    """Return the indices under the last Evidence heading, up to the next heading of the same level."""
    section = None
    for keyed in keyed_sections("\n".join(lines)):
        if keyed.label == EVIDENCE_HEADING:
            section = range(keyed.start + 1, len(lines))
        elif section is not None and keyed.level <= _EVIDENCE_LEVEL:
            section = range(section.start, min(section.stop, keyed.start))
    return section


def find_paragraphs(lines: Lines) -> Iterator[range]:
    """Yield the indices of each run of non-blank lines. An alert's marker always starts a run."""
    start = 0
    for index, line in enumerate([*lines, ""]):
        is_blank = not line.strip()
        if is_blank or is_warning_marker(line):
            if start < index:
                yield range(start, index)
            start = index + 1 if is_blank else index


def is_warning_marker(line: str) -> bool:
    return line.strip() == WARNING_MARKER


def is_markup(line: str) -> bool:
    """Return whether `line` is an alert's marker, or the header or delimiter row of the result table."""
    return is_warning_marker(line) or bool(_TABLE_MARKUP.fullmatch(line.strip()))
