"""Substitutes the `{{placeholders}}` that knirski/auto-pr's templates use."""

import re

from autopr_core.changes.kinds import Kind
from autopr_core.commits.references import KEYWORD, defuse_closings
from autopr_core.commits.subject import ChangeType
from autopr_core.describe.parts import Parts
from autopr_core.github.limits import BODY_BUDGET
from autopr_core.templates.issues import issue_links
from autopr_core.templates.page import Page
from autopr_core.templates.tables import as_cell, table_rows
from autopr_core.templates.vocabulary import Role

_PLACEHOLDER = re.compile(r"(?<!\$)\{\{ *(\w+) *\}\}")
_KEYWORD_BEFORE = re.compile(rf"{KEYWORD}:? +$", re.IGNORECASE)
_ROLES = {
    "description": Role.SUMMARY,
    "changes": Role.CHANGES,
    "relatedIssues": Role.ISSUES,
    "breakingChanges": Role.BREAKING,
    "typeOfChange": Role.TYPE,
}
_TYPE_NAMES: dict[ChangeType | None, str] = {
    ChangeType.FIX: "Bug fix",
    ChangeType.FEATURE: "New feature",
    ChangeType.DOCS: "Documentation update",
}


def type_name(parts: Parts) -> str:
    return "Breaking change" if parts.breaking else _TYPE_NAMES.get(parts.type, "Chore")


def substitute(page: Page, parts: Parts) -> set[Role]:
    """Returns the roles that it has written. One in a comment or in code is only being talked about."""
    values = {
        "description": parts.summary,
        "typeOfChange": type_name(parts),
        "changes": parts.commits,
        "howToTest": parts.how_to_test,
        "relatedIssues": issue_links(parts),
        "breakingChanges": parts.breaking_notes,
        "checklistConventional": "x" if parts.all_conventional else " ",
        "checklistDocs": "x" if Kind.DOCS in parts.kinds else " ",
        "checklistTests": "x" if Kind.TEST in parts.kinds else " ",
    }
    placed, rows, written = set(), set(table_rows(page)), 0
    for index, line in enumerate(page.lines):
        for match in _PLACEHOLDER.finditer(line.mask):
            name = match[1]
            # Past the budget the body is refused anyway, and a repeated placeholder could fill the memory.
            if (value := values.get(name)) is None or written > BODY_BUDGET:
                continue
            if index in rows and value.strip():
                value = as_cell(value, parts)
            elif name == "changes":
                value = _as_block(f"{value}\n\n{parts.files}", page, index, match)
            elif "\n" in value:
                value = _as_block(value, page, index, match)
            start = match.start()
            if keyword := _KEYWORD_BEFORE.search(line.mask[max(start - 20, 0) : start]):
                # The template's own "Fixes " must not close what our text merely names.
                start -= len(keyword[0])
                value = (
                    value if name == "relatedIssues" else defuse_closings(keyword[0] + value, parts.closes)
                )
            page.replace(index, (start, match.end()), value)
            written += len(value)
            placed |= {_ROLES[name]} if name in _ROLES else set()
    return placed


def _as_block(value: str, page: Page, index: int, match: re.Match[str]) -> str:
    """Markdown of several lines keeps its meaning only with blank lines around it."""

    def gap(beside: str, neighbour: int) -> str:
        touches = 0 <= neighbour < len(page.lines) and page.lines[neighbour].raw.strip()
        return "\n\n" if beside else "\n" if touches else ""

    raw = page.lines[index].raw
    return gap(raw[: match.start()], index - 1) + value + gap(raw[match.end() :].strip(), index + 1)
