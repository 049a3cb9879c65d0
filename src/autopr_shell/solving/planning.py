"""Shows the model the issue and the likeliest code, and lets it look further until it has a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from returns.pipeline import is_successful
from returns.result import Result

from autopr_core.errors import Problem
from autopr_core.errors.model import PromptTooLong
from autopr_core.github.issues import Issue
from autopr_core.locate.ranking import Located
from autopr_core.markdown.links import without_new_links
from autopr_core.solving.plan import Plan, read_plan, with_words
from autopr_core.solving.reading import visible_text, within
from autopr_core.solving.revision import Review, refusal_in
from autopr_core.solving.views import named_in
from autopr_core.text import shorten
from autopr_shell.credentials import fit_to_show
from autopr_shell.dialogue import Dialogue, Stage
from autopr_shell.failure import Failed
from autopr_shell.progress import Progress
from autopr_shell.settings import Settings
from autopr_shell.solving.desk import MOST_LOOKUPS, Desk
from autopr_shell.solving.revising import show_review

# With the share of the room that each may take: a guide for people is mostly about process.
_GUIDES = {"agents.md": 0.3, "claude.md": 0.3} | {
    f"{folder}contributing.{suffix}": 0.1 for folder in ("", ".github/", "docs/") for suffix in ("md", "rst")
}
_SHARES = (0.6, 0.2, 0.15)  # of the room for code, best file first


@dataclass(frozen=True)
class Brief:
    issue: Issue
    located: Sequence[Located]
    map: str
    review: Review | None = None


def make_plan(dialogue: Dialogue, desk: Desk, brief: Brief, settings: Settings) -> Plan:
    try:
        reply = _open(dialogue, desk, brief, settings)
    except Failed as failed:
        if not isinstance(failed.problem, PromptTooLong):
            raise
        desk.report(Progress("plan", "The prompt was too long for the model; sending less."))
        desk.room //= 4
        desk.seen.clear()
        reply = _open(dialogue, desk, brief, settings)

    def read(reply: str) -> Result[Plan, Problem]:
        if not is_successful(plan := read_plan(reply)) and (refusal := refusal_in(reply, brief.review)):
            raise Failed(refusal)
        return plan

    stage = Stage(read, "plan_again", lookup_rounds=8, tries=3)
    return with_words(dialogue.until_answer(reply, stage, partial(desk.look_up, "plan")), without_new_links)


def _open(dialogue: Dialogue, desk: Desk, brief: Brief, settings: Settings) -> str:
    room = desk.room
    dialogue.start(
        "solve_system",
        settings=settings,
        can_run=bool(desk.bench.sandbox),
        most=MOST_LOOKUPS,
        review=brief.review,
    )
    review = show_review(desk, brief.review) if brief.review else None
    room //= 3 if review else 1
    issue = within(brief.issue, room)
    code = [
        desk.show(
            file.path,
            [*named_in(issue, desk.readable(file.path)), *((each.start, each.end) for each in file.excerpts)],
            int(room * share),
        )
        for file, share in zip(brief.located, _SHARES, strict=False)
    ]
    return dialogue.say(
        "solve_issue",
        issue=issue,
        number=brief.issue.number,
        guide=_guide(desk),
        map=f"{brief.map}\n"[: room // 6].rpartition("\n")[0],
        located=brief.located,
        review=review,
        code=[text for text in [*(review.code if review else []), *code] if text],
    )


def _guide(desk: Desk) -> str:
    paths = {path.casefold(): path for path in desk.draft.entries}
    texts = ((desk.readable(paths[name]), share) for name, share in _GUIDES.items() if name in paths)
    return next(
        (shorten(fit_to_show(visible_text(text)), int(desk.room * share)) for text, share in texts if text),
        "",
    )
