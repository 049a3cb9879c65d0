"""Puts issue references where a template has left a gap for them, such as `Fixes #`."""

import re

from autopr_core.commits.references import CLOSING, KEYWORD, defuse_closings
from autopr_core.describe.parts import Parts
from autopr_core.markdown.outline import BOX
from autopr_core.templates.page import Page

_BRACKETED = r"\([^()\n]{0,60}\) | <[^<>\n]{0,60}> | \[[^\[\]\n]{0,60}\](?![(\[]) | \{[^{}\n]{0,60}\}"
_BLANK = rf"""(?: \#?[ ]?[_*]?(?:{_BRACKETED})[_*]?
               | \#(?:\d+|[a-z_-][\w-]{{0,30}}|[.?…*]{{1,5}})? )"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_KEYWORDS = rf"(?P<keyword>{KEYWORD})(?:[ ]?/[ ]?{KEYWORD}){{0,8}}"
# Alone on its line, a keyword is a gap even with no "#". Elsewhere it could be any sentence.
_WHOLE_LINE = re.compile(
    rf"""(?:[-*+][ ]+(?:\[[ x]\][ ]+)?)?
         (?P<stub>(?:\*\*|[*_](?=.*\#))?{_KEYWORDS}(?:[ ]issue)?:?(?:\*\*)?:?(?:[ ]*+{_BLANK})?)\.?\s*$""",
    _FLAGS,
)
_IN_LINE = re.compile(rf"(?P<stub>{_KEYWORDS}:?[ ]+(?=\#(?![1-9])){_BLANK})", _FLAGS)
_LABELLED = re.compile(
    rf"""(?:[-*+][ ]+)?(?P<label>(?:\*\*)?(?:(?:related|linked|github)[ ])?
         (?:issues?(?:\(s\))?(?:[ ](?:number|link|\#))?|(?P<relation>refs?|relate[sd](?:[ ]to)?))
         (?:\*\*)?:?(?:\*\*)?)
         (?P<stub>[ ]*+(?:{_BLANK}|n/a))\s*$""",
    _FLAGS,
)
# "**Fixes**" and "Fix:" head a section, "Fix (non-breaking)" is a type, "Fixed [what]" a changelog line.
_NO_GAP = re.compile(
    r"\*\*[^*]+\*\*:?|fix(ed)?:?( *+[(\[<{](?!\W*(issue|ticket|link|number|id\b))[^#]*)?", re.IGNORECASE
)


def issue_links(parts: Parts, keyword: str = "Closes", separator: str = "\n") -> str:
    """GitHub needs the keyword again before each issue."""
    links = [f"{keyword} {issue}" for issue in parts.closes]
    if parts.related:
        links.append(f"Refs {', '.join(map(str, parts.related))}")
    return separator.join(links)


def fill_stubs(page: Page, parts: Parts, *, placed: bool) -> bool:
    """Returns whether the issues now stand somewhere; `placed` is whether they did before."""
    placed = placed or not issue_links(parts)
    lines = [(n, page.lines[n].mask) for section in page.sections for n in range(section.start, section.end)]
    for index, mask in lines:
        stub = _WHOLE_LINE.match(mask)
        if stub and not _NO_GAP.fullmatch(stub["stub"]):
            if not placed and (parts.closes or not BOX.match(mask)):
                page.replace(index, stub.span("stub"), issue_links(parts, stub["keyword"], ", "))
                placed = True
            elif "#" in stub["stub"] and not BOX.match(mask):
                page.replace(index, (0, len(mask.rstrip())), "")
    for index, mask in lines:
        if not placed and parts.closes and (stub := _IN_LINE.search(mask)) and not _is_example(mask):
            page.replace(index, stub.span("stub"), issue_links(parts, stub["keyword"], ", "))
            placed = True
        elif not placed and (stub := _LABELLED.match(mask)):
            # Our links bring their own verb, which must not follow "Refs" or "Related to".
            label = "" if stub["relation"] and "**" not in stub["label"] else f"{stub['label']} "
            page.replace(
                index, (stub.start("label"), stub.end("stub")), label + issue_links(parts, separator=", ")
            )
            placed = True
    return placed


def quote_examples(page: Page, parts: Parts) -> None:
    """A template's own "e.g. Fixes #123" would really close that issue."""
    closes = frozenset(parts.closes)
    for index, line in enumerate(page.lines):
        for example in CLOSING.finditer(line.mask):
            if (safe := defuse_closings(example[0], closes)) != example[0]:
                is_plain = not re.search(r"[*_\[<]|  ", example[0])
                page.replace(index, example.span(), f"`{example[0]}`" if is_plain else safe)


def _is_example(line: str) -> bool:
    return bool(re.search(r"^>|e\.g\.|example|例|\b(use|using|write|add|put|like|with)\b|[\"“]", line, re.I))
