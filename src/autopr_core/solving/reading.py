"""An issue as the person who labelled it saw it, within a budget."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from autopr_core.github.events import Labelled
from autopr_core.github.issues import Issue
from autopr_core.github.status import STATUS_MARK
from autopr_core.markdown.outline import CODE, Line, scan
from autopr_core.secrets import redact
from autopr_core.text import clip, one_line, printable

# Each match keeps its groups, and drops the rest: text that a browser does not show.
_UNSHOWN = re.compile(
    r"""<!-- [\s\S]*? (?:-->|\Z)
      | (!\[) [^\]\n]{1,2000} (?=\][(\[])                                # an image's alt text
      | (\]\([^\s()]{0,2000}) [ ]+ ["'] [^\n]{0,2000}? ["'] (?=\))       # a link's title
      | (^[ ]{0,3}\[[^\]\n]{1,100}\]:[ ]*https?://\S+) .*                # a link definition's title
      | ^[ ]{0,3}\[[^\]\n]{1,2000}\]:[ ]*\S+ (?:[ ]+["'(].*)? $          # a definition used as a comment
      | [ ](?:alt|title|aria-\w+|data-[\w-]+)=(?:"[^"]{0,2000}"|'[^']{0,2000}') (?=[^<>]{0,2000}>)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SHORTEST_COMMENT = 500
_MOST_PASSES = 8


def as_seen(issue: Issue, known_secrets: Sequence[str] = ()) -> Issue:
    """Return `issue` without hidden text and secrets. Later truncation then cannot split a secret."""
    said = [each for each in issue.comments if not (each.by_bot or each.body.startswith(STATUS_MARK))]
    comments = tuple(
        replace(comment, body=redact(visible_text(comment.body), known_secrets)) for comment in said
    )
    title = redact(_without_invisibles(issue.title), known_secrets)
    body = redact(visible_text(issue.body), known_secrets)
    return replace(issue, title=title, body=body, comments=comments)


def as_labelled(issue: Issue, labelled: Labelled) -> Issue:
    """Without whatever was written or edited after the label."""
    comments = tuple(c for c in issue.comments if not labelled.time or c.stood_at(labelled.time))
    return replace(issue, title=one_line(labelled.title), body=printable(labelled.body), comments=comments)


def visible_text(markdown: str) -> str:
    """Taking one hidden thing out can uncover another, so it is read again until nothing changes."""
    text = _without_invisibles(markdown)
    for _ in range(_MOST_PASSES):
        before, text = text, re.sub(r"\n{3,}", "\n\n", "\n".join(map(_shown, scan(text)))).strip("\n")
        if text == before:
            break
    return text


def within(issue: Issue, limit: int) -> str:
    """The body comes first, and then the latest comments: they hold the answers to earlier questions."""
    body = clip(issue.body, limit * 2 // 3 if issue.comments else limit)
    room, comments = limit - len(body), list[str]()
    for comment in reversed(issue.comments):
        if room < _SHORTEST_COMMENT:
            comments.append("[earlier comments left out]")
            break
        comments.append(
            f"Comment by {comment.author}:\n{clip(comment.body, max(room // 2, _SHORTEST_COMMENT))}"
        )
        room -= len(comments[-1])
    return "\n\n".join(filter(None, [issue.title, body, *reversed(comments)]))


def _shown(line: Line) -> str:
    hidden = [False] * len(line.raw)
    without_code = "".join(
        mask if mask == CODE else raw for raw, mask in zip(line.raw, line.mask, strict=True)
    )
    for match in _UNSHOWN.finditer(without_code):
        start = match.end(match.lastindex) if match.lastindex else match.start()
        hidden[start : match.end()] = [True] * (match.end() - start)
    if not any(hidden):
        return line.raw
    return "".join(raw for raw, drop in zip(line.raw, hidden, strict=True) if not drop).rstrip()


def _without_invisibles(text: str) -> str:
    """Zero-width and tag characters, and the variation selectors that can carry a message."""
    return "".join(
        c for c in text if unicodedata.category(c) != "Cf" and not "\U000e0000" <= c <= "\U000e0fff"
    )
