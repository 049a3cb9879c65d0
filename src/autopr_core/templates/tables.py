"""Answers the rows of a question-and-answer table."""

import re
from collections.abc import Iterator

from autopr_core.commits.subject import ChangeType
from autopr_core.describe.parts import Parts
from autopr_core.markdown.safety import safe_line
from autopr_core.templates.issues import issue_links
from autopr_core.templates.page import Page
from autopr_core.templates.vocabulary import Role, asks_if_breaking, is_attestation, role_of, type_named

_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+$")
_ROW = re.compile(r"\s*+\|?(?P<question>[^|]+)\|(?P<answer>[^|]*)\|?\s*$")
_UNANSWERED = re.compile(r"(^|yes ?/ ?no|y ?/ ?n|✔️? ?/ ?❌)$", re.IGNORECASE)
_ASKED_TYPES = (ChangeType.FIX, ChangeType.FEATURE)


def table_rows(page: Page) -> list[int]:
    """The lines below each table's rule."""
    rows, inside = [], False
    for index, line in enumerate(page.lines):
        if inside and "|" in line.mask:
            rows.append(index)
        else:
            inside = bool(_RULE.match(line.mask))
    return rows


def as_cell(markdown: str, parts: Parts) -> str:
    """A cell holds one line, so what was code in a block has to be disarmed as text."""
    lines = [line for line in markdown.split("\n") if line.strip() and not re.match(r"\s*(```|~~~)", line)]
    closes = frozenset(parts.closes)
    # A pipe inside a code span would end the cell, and with it the span.
    return " <br> ".join(re.sub(r"(?<!\\)\\*\|", r"\\|", safe_line(line, closes)) for line in lines)


def fill_tables(page: Page, parts: Parts, placed: set[Role]) -> Iterator[Role]:
    """Yields the roles that it has written."""
    placed = set(placed)
    for index in table_rows(page):
        line = page.lines[index]
        if not (row := _ROW.match(line.mask)) or "{{" in line.mask:
            continue
        question, role = line.raw[slice(*row.span("question"))], role_of(row["question"])
        if re.search(r"(?i)\bno\b\W*$", row["answer"]) and role in (Role.SUMMARY, Role.ISSUES):
            continue  # a yes-or-no question that only mentions one
        if role in (Role.SUMMARY, Role.ISSUES) and role not in placed:
            answer = (
                as_cell(parts.summary, parts) if role is Role.SUMMARY else issue_links(parts, separator=", ")
            )
            placed.add(role)
            yield role
        elif role is Role.TYPE:
            options = [option.strip() for option in row["answer"].split("/")]
            answer = next(
                (option for option in options if parts.type and type_named(option) is parts.type), ""
            )
        else:
            answer = _yes_or_no(question, parts) if _UNANSWERED.search(row["answer"].strip()) else ""
        if answer:
            start = row.start("answer")
            page.replace(index, (start, start + len(row["answer"].rstrip())), f" {answer}")


def _yes_or_no(question: str, parts: Parts) -> str:
    if asks_if_breaking(question):
        return "yes" if parts.breaking else "no"
    name = question.rpartition(":")[2]
    if parts.type and (asked := type_named(name)) in _ASKED_TYPES and not is_attestation(name):
        return "yes" if asked is parts.type else "no"
    return ""
