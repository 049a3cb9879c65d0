"""What sets a revision apart from a fix: its points, the account of each, and its commit."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from autopr_core.changes.branch import Branch
from autopr_core.commits.subject import parse_subject
from autopr_core.errors import Problem
from autopr_core.errors.revising import NoChangeWanted
from autopr_core.github.issues import Issue
from autopr_core.github.review import Point
from autopr_core.github.status import account
from autopr_core.markdown.vetting import vetted_title
from autopr_core.model.reasoning import strip_reasoning
from autopr_core.proposal import Response
from autopr_core.secrets import redact
from autopr_core.text import one_line, printable, shorten

_VERDICTS = ("done", "no change needed", "not done")
_ACCOUNT = re.compile(
    rf"(?im)^[ \t>*`\d.-]{{0,10}}POINT (\d{{1,3}})[ :*(–—-]{{1,6}}({'|'.join(_VERDICTS)})\b"
    r"[:*,.)]*+(?: [:–—-](?= ))? *(.*)"  # the note may begin with ".env" or "--force"
)


@dataclass(frozen=True)
class Review:
    pull: Branch  # as it stands
    points: Sequence[Point]


def as_query(issue: Issue, review: Review) -> Issue:
    """For ranking files: what the points say matters more than the issue that began it all."""
    said = (f"{point.path or ''}\n{point.text}" for point in review.points)
    return replace(issue, body="\n\n".join(said), comments=())


def refusal_in(reply: str, review: Review | None) -> Problem | None:
    """For a reply with no plan and no edit, which may be an account of why none is needed."""
    if review and _find_accounts(reply):
        return NoChangeWanted(account(responses(review.points, [reply], ())))
    return None


def responses(points: Sequence[Point], replies: Iterable[str], changed: Collection[str]) -> list[Response]:
    """The model's last word on each point, held against the files that really changed."""
    said = {
        int(n): (verdict.lower(), note) for reply in replies for n, verdict, note in _find_accounts(reply)
    }
    found = []
    for number, point in enumerate(points, 1):
        verdict, note = said.get(number, ("unclear", "The model did not say."))
        if verdict == "done" and not changed:
            verdict = "no change needed"
        elif point.path and verdict == "unclear":
            note += f" Its file was {'' if point.path in changed else 'not '}changed."
        elif point.path and verdict == "done" and point.path not in changed:
            note += " (The change is in other files.)"
        place = ":".join(filter(None, (point.path, point.span)))
        found.append(
            Response(
                point.source,
                place,
                _brief(re.sub(r"```\w*", "", point.text.partition("\n\nReply by ")[0]), 100),
                verdict,
                _brief(note, 400),
            )
        )
    return found


def revision_words(pull_title: str, summary: str) -> str:
    """The commit's message, in the style of the title."""
    title = parse_subject(pull_title)
    summary = redact(summary)  # a stored proposal is not trusted to be redacted
    prefix = title.line.removesuffix(title.summary).replace("!", "") if title.conventional else ""
    subject, body = (vetted_title(text, (), ()) for text in (prefix and f"{prefix}address review", summary))
    wrapped = textwrap.fill(body, 72, break_long_words=False, break_on_hyphens=False)
    wrapped = re.sub(r"(?m)^([\w-]+):(?!//|:)", r"\1,", wrapped)  # no trailer
    return f"{subject or 'Address review'}\n\n{wrapped}".strip()


def _find_accounts(reply: str) -> list[tuple[str, str, str]]:
    """Return the number, the verdict and the note of each POINT line outside the model's reasoning."""
    return _ACCOUNT.findall(strip_reasoning(reply).certain_text)


def _brief(text: str, limit: int) -> str:
    return shorten(one_line(redact(printable(text))), limit)
