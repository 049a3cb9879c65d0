"""Fills a template: its placeholders first, and then whatever its structure asks for."""

from itertools import pairwise

from autopr_core.describe.parts import Parts
from autopr_core.markdown.outline import Section
from autopr_core.templates.boxes import tick_boxes
from autopr_core.templates.issues import fill_stubs, issue_links, quote_examples
from autopr_core.templates.page import Page
from autopr_core.templates.placeholders import substitute
from autopr_core.templates.tables import fill_tables, table_rows
from autopr_core.templates.vocabulary import Role, role_of


def fill(template: str, parts: Parts) -> str:
    page = Page(template)
    placed = substitute(page, parts)
    placed |= set(fill_tables(page, parts, placed))
    if fill_stubs(page, parts, placed=Role.ISSUES in placed):
        placed.add(Role.ISSUES)
    quote_examples(page, parts)
    tick_boxes(page, parts)

    home = None if Role.SUMMARY in placed else _summary_section(page)
    texts = {
        Role.SUMMARY: parts.summary,
        Role.BREAKING: parts.breaking_notes,
        Role.CHANGES: f"{parts.commits}\n\n{parts.files}" if parts.commits_add_news else parts.files,
        Role.ISSUES: issue_links(parts),
    }
    with_summary = []  # whatever the template has no place for
    for role, text in texts.items():
        if not text or role in placed:
            continue
        if role is not Role.SUMMARY and (section := page.find(role)) and section != home:
            page.write_under(section, text)
        else:
            with_summary.append(f"**Breaking change**\n\n{text}" if role is Role.BREAKING else text)

    if home:
        page.write_under(home, *with_summary)
    else:
        page.insert(_free_place(page, at_end=Role.SUMMARY in placed), *with_summary)
    return page.render()


def _summary_section(page: Page) -> Section | None:
    """Given only "Why" and "Changes", a commit's prose is the why."""
    choices = [Role.SUMMARY, Role.MOTIVATION, Role.CHANGES]
    found = next(filter(None, map(page.find, choices)), None)
    for parent, child in pairwise(page.sections):
        is_empty = not page.first_line(parent)
        if (
            parent == found
            and is_empty
            and child.level > parent.level
            and role_of(child.label) is Role.SUMMARY
        ):
            found = child
    return found


def _free_place(page: Page, *, at_end: bool) -> int:
    """The top, unless the template opens with a table: projects that do so write below it."""
    rows = table_rows(page)
    if rows and not any(line.mask.strip() for line in page.lines[: max(rows[0] - 2, 0)]):
        return min({row + 1 for row in rows}.difference(rows))
    return len(page.lines) if at_end else 0
