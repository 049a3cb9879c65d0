"""The one comment on an issue or a pull request that says how its run stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autopr_core.markdown.links import without_new_links
from autopr_core.markdown.safety import code_span, safe_line, safe_markdown
from autopr_core.proposal import Response
from autopr_core.text import shorten

STATUS_MARK = "<!-- autopr-status -->"
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_LONGEST = 60_000


@dataclass(frozen=True)
class StatusComment:
    id: int
    body: str
    by_bot: bool


def read_status(data: Any) -> StatusComment | None:
    """Anyone can paste the mark, so the author must be a bot or an insider."""
    by_bot = (data.get("user") or {}).get("login", "").endswith("[bot]")
    if (data["body"] or "").startswith(STATUS_MARK) and (
        by_bot or data.get("author_association") in _INSIDERS
    ):
        return StatusComment(int(data["id"]), data["body"], by_bot)
    return None


def working() -> str:
    return "**autopr is working on this.**"


def proposed(pull_url: str, *, draft: bool) -> str:
    return f"**autopr proposed a fix:** {pull_url}{' Read the warning at its top first.' * draft}"


def revised(commit: str, warnings: Sequence[str], responses: Sequence[Response]) -> str:
    return "\n\n".join([f"**autopr pushed a revision:** {commit}", *warnings, account(responses)])


def account(responses: Sequence[Response]) -> str:
    def item(number: int, each: Response) -> str:
        source = " on ".join(code_span(shorten(part, 150)) for part in (each.source, each.place) if part)
        asked, note = (safe_line(without_new_links(shorten(text, 400))) for text in (each.asked, each.note))
        verdict = re.sub("[^a-z ]", "", each.verdict[:20]).capitalize()
        return f"{number}. {source}: {asked}\n   - **{verdict}.** {note}".rstrip()

    return "\n".join(item(number, each) for number, each in enumerate(responses, 1))


def stopped(stage: str, explanation: str, known_links: str, retry: str) -> str:
    *cause, next_step = without_new_links(shorten(explanation, 10_000), known_links).split("\n")
    text = safe_markdown("\n".join([*cause[:1], "", *cause[1:], "", f"**Next:** {next_step}"]))
    return f"**autopr stopped at: {safe_line(without_new_links(stage[:20]))}.**\n\n{text}\n\n{retry}"


def as_status(news: str, run_url: str) -> str:
    whole_lines = news if len(news) <= _LONGEST else news[:_LONGEST].rpartition("\n")[0]
    return f"{STATUS_MARK}\n{whole_lines}\n\n[Log of the run]({run_url})"
