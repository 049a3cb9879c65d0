"""Cleans a proposal's title and body again. Commits and templates are read only if they could excuse it."""

from collections.abc import Callable, Collection, Sequence

from autopr_core.commits.history import Commit, fold
from autopr_core.commits.references import Reference
from autopr_core.describe.title import safe_title
from autopr_core.github.repository import Route
from autopr_core.live_pr.refresh import Text
from autopr_core.markdown.vetting import allowed_by, unaccounted, vetted_body, vetted_title
from autopr_core.text import one_line, shorten
from autopr_shell.credentials import fit_to_show
from autopr_shell.progress import Progress
from autopr_shell.publishing.placement import Order
from autopr_shell.templates import possible_templates


def vetted_text(
    order: Order, route: Route, may_close: Collection[Reference], commits: Callable[[], Sequence[Commit]]
) -> Text:
    title, body = map(fit_to_show, (order.proposal.title, order.proposal.body))
    if order.as_written:
        return Text(title, body)
    kinds = {effect.kind for effect in unaccounted(body, may_close, set())}
    is_title_clean = vetted_title(title, may_close, ()) == title
    if is_title_clean and not kinds:
        return Text(title, body)

    subjects: list[str] = []
    if "closing" in kinds or not is_title_clean:
        messages = [change.message for change in fold(commits())]
        may_close = {*may_close, *(issue for message in messages for issue in message.closes)}
        subjects = [safe_title(message.subject.line, may_close) for message in messages]
    allowed = allowed_by(possible_templates(order.root, order.settings, route) if kinds - {"closing"} else ())

    text = Text(vetted_title(title, may_close, subjects), vetted_body(body, may_close, allowed))
    found = [effect.text for effect in unaccounted(body, may_close, allowed) if effect.kind != "comment"]
    if disarmed := ["the title"] * (text.title != title) + sorted(found):
        listed = shorten(one_line(", ".join(disarmed)), 300)
        hint = "" if order.trusted else " If you wrote it, pass --as-written."
        order.report(
            Progress("create", f"Disarmed what a proposal may not do: {listed}.{hint}", warning=True)
        )
    return text
