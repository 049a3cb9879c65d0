"""The hidden comment. Pull requests outlive releases, so its format is versioned."""

import hashlib
import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from autopr_core.markdown.outline import closed
from autopr_core.stored import from_json, to_compact_json
from autopr_core.text import unix_lines

COMMENT = re.compile(r"<!-- autopr (\{[^<\n]*\}) -->")

LineHash = tuple[int, str]  # a line's length and its digest


class Grade(IntEnum):
    """How good the evidence for a fix is. The values are stored."""

    NOT_PASSED = 0  # failed or untested
    PASSED_WITH_WARNINGS = 1  # cut short, or removes tests
    PASSED = 2


@dataclass(frozen=True)
class Written:
    key: str  # names the block from one refresh to the next
    lines: int
    hash: str
    ticks: tuple[int, ...] = ()  # the boxes that we ticked, counted from the block's first
    theirs: bool = False  # a person wrote it into the proposal


@dataclass(frozen=True)
class ResultRecord:
    """The test results that were last written into the body."""

    hash: str = ""  # of the results and the commit that they are about
    grade: Grade | None = None
    warnings: tuple[LineHash, ...] = ()
    evidence: tuple[LineHash, ...] = ()


@dataclass(frozen=True)
class Record:
    v: Literal[1]
    head: str = ""  # hash of the commit that was described
    model: bool = False  # whether a model described it
    title: str = ""
    title_theirs: bool = False
    blocks: tuple[Written, ...] = ()
    added: tuple[str, ...] = ()  # hashes of the labels and people that we added; removing one is final
    results: ResultRecord | None = None
    drafted_for: str = ""  # the ID of the last run whose result made the pull request a draft


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:10]


def read_record(body: str) -> Record | None:
    """None for a pull request that is a person's, or one from a later autopr than this."""
    found = COMMENT.findall(body)
    return from_json(Record, found[-1]).value_or(None) if found else None


def stamp(body: str, record: Record) -> str:
    """Writes the comment, in place of the old one if there is one."""
    comment = f"<!-- autopr {to_compact_json(record)} -->"
    body = unix_lines(body)
    if old := [*COMMENT.finditer(body)][-1:]:
        return body[: old[0].start()] + comment + body[old[0].end() :]
    return f"{closed(body.rstrip())}\n\n{comment}"


def without_look_alikes(body: str) -> str:
    """A copy of our comment, even inside code, could be taken for it."""
    return unix_lines(body).replace("<!-- autopr {", "<!-- autopr: {")
