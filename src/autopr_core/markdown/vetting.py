"""Cleans a finished title and body again, trusting only what the template and the commits account for."""

import re
from collections.abc import Collection, Set

from autopr_core.commits.references import Reference
from autopr_core.describe.title import safe_title
from autopr_core.markdown.effects import RENDERER, Effect, closing, effects
from autopr_core.markdown.safety import code_block, inert_title, safe_markdown, without_commands
from autopr_core.text import printable

# With no attribute, these load nothing and keep code as code.
_LAYOUT = re.compile(r"</?(?:details|summary|br|hr|p|b|i|em|strong|sub|sup|kbd) ?/?>", re.IGNORECASE)


def unaccounted(body: str, may_close: Collection[Reference], allowed: Set[Effect]) -> set[Effect]:
    found = effects(body) - allowed - closing(may_close)
    return {effect for effect in found if not (effect.kind == "html" and _LAYOUT.fullmatch(effect.text))}


def allowed_by(templates: Collection[str]) -> set[Effect]:
    """A template's "Fixes #123" is only an example."""
    found = (effect for template in templates for effect in effects(printable(template)))
    return {effect for effect in found if effect.kind not in ("closing", "unreadable")}


def vetted_body(body: str, may_close: Collection[Reference], allowed: Set[Effect]) -> str:
    """Only a block with an effect of its own is disarmed, so the template around it stays as it is."""
    if not (found := unaccounted(body, may_close, allowed)):
        return body
    for comment in sorted(effect.text for effect in found if effect.kind == "comment"):
        body = body.replace(comment, "") if comment.endswith("-->") else body
    lines = body.split("\n")
    blocks = [token.map for token in RENDERER.parse(body) if token.level == 0 and token.map]
    for start, end in reversed(blocks):
        if unaccounted(block := "\n".join(lines[start:end]), may_close, allowed):
            lines[start:end] = ["", safe_markdown(block, may_close), ""]
    repaired = "\n".join(lines).lstrip("\n")
    return without_commands(code_block(body)) if unaccounted(repaired, may_close, allowed) else repaired


def vetted_title(title: str, may_close: Collection[Reference], subjects: Collection[str]) -> str:
    """It becomes a commit's subject. One of the branch's own `subjects` is that already."""
    return safe_title(title if title in subjects else inert_title(title), may_close)
