"""Fills a template with as much detail as GitHub's limit allows."""

from returns.result import Failure, Result, Success

from autopr_core.describe.description import Description
from autopr_core.describe.parts import DETAILS, Parts, write_parts
from autopr_core.errors import Problem
from autopr_core.errors.github import BodyTooLong
from autopr_core.github.limits import BODY_BUDGET, MAX_BODY
from autopr_core.templates.fill import fill
from autopr_core.text import printable


def write_body(
    description: Description,
    template: str | None,
    *,
    test_command: str | None = None,
    notice: str = "",
    reserve: int = 0,
) -> Result[str, Problem]:
    if not (template := printable(template or "")).strip():
        template = ""
    if len(template) > MAX_BODY:
        return Failure(BodyTooLong(len(template) + reserve, BODY_BUDGET))
    for detail in DETAILS:
        parts = write_parts(description, detail, test_command, notice)
        body = fill(template or _built_in(parts), parts)
        if len(body) + reserve <= BODY_BUDGET:
            return Success(body)
    return Failure(BodyTooLong(len(body) + reserve, BODY_BUDGET))


def _built_in(parts: Parts) -> str:
    headings = {
        "Summary": True,
        "Breaking changes": parts.breaking,
        "Changes": True,
        "Related issues": parts.closes or parts.related,
    }
    return "\n\n".join(f"## {heading}" for heading, needed in headings.items() if needed)
