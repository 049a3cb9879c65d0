"""Disarms foreign Markdown: it cannot then hide text, ping, close issues, command bots or load images.

The text is repaired in place, and then judged as a renderer would read it. Whatever still fails is
shown as code, so a gap in the repairs costs looks and never safety.
"""

import re
from collections.abc import Collection

from markdown_it import MarkdownIt

from autopr_core.commits.references import Reference, defuse_closings
from autopr_core.markdown.effects import ADDRESS, COMMAND, MENTION, URL, closing, rendered_effects
from autopr_core.text import one_line, printable

# Reads blocks as they will stand once HTML and link definitions have been escaped.
BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "inline"])

_CODE_SPAN = r"(?P<span>`{1,16}+)(?!`)[\s\S]{1,2000}?(?<!`)(?P=span)(?!`)"
# `__init__` and `*.py` would be read as emphasis.
_IDENTIFIER = (
    r"(?<![^\s(])(?:(?:[\w./-]{0,80}[./])?(?:(?-i:__[a-z][a-z_]{0,40}__)|(?:\*\*/)?\*\.[a-z])(?:[\w./-]*\w)?)"
)
_FLAGS = re.IGNORECASE | re.ASCII | re.MULTILINE | re.VERBOSE
_HAZARD = re.compile(
    rf"""(?P<harmless> \\[^@\n] | {_CODE_SPAN} | <https?://[^\s<>`]+> | <[\w.+-]+@[a-z0-9.-]+> | {URL} )
       | \\?(?P<active> {MENTION} | {_IDENTIFIER} | {COMMAND} )
       | (?P<definition> ^[ \t>*+\d.)!-]{{0,40}}(?=\[[^\]]{{1,999}}\]:) )
       | (?P<markup> `+ | <(?=[a-z/!?]) | &(?=\#|commat;|num;) | (?<!(?<!\\)!)!++(?=\[) )""",
    _FLAGS,
)
_ESCAPES = {"<": "&lt;", "&": "&amp;", "!": ""}  # an image without its "!" is a link
_BLOCK_START = re.compile(r"^(?=\#{1,6}(?: |$)|[>|]|[-+*](?: |$)|~~~|[-*_ ]{3,}$)|^\d{1,9}(?=[.)](?: |$))")
_SKIPS_CHECKS = r"(?i)\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]"
_PLAIN_WORDS = re.compile(r"(?!.*__)[a-z][\w ,.:;()'\"=+-]*", re.IGNORECASE)


def safe_markdown(text: str, may_close: Collection[Reference] = ()) -> str:
    text = re.sub(r"\A(?:[ \t]*\n)+", "", printable(text).rstrip())
    repaired = _repair(text, may_close := frozenset(may_close))
    return without_commands(repaired if _is_inert(repaired, may_close) else code_block(text))


def without_commands(text: str) -> str:
    """For those left in code, since bots read the source."""
    return re.sub(COMMAND, r" \g<0>", text, flags=_FLAGS)


def safe_line(text: str, may_close: Collection[Reference] = ()) -> str:
    """For a list item or a table cell: one line, which starts no block of its own."""
    text, may_close = one_line(text), frozenset(may_close)
    if _PLAIN_WORDS.fullmatch(text):  # most subjects; parsing each would dominate a long branch
        return defuse_closings(text, may_close)
    repaired = _BLOCK_START.sub(r"\g<0>\\", _repair_inline(text, may_close), count=1)
    return repaired if _is_inert(repaired, may_close) else code_span(text)


def inert_title(title: str) -> str:
    """It pings nobody and skips no checks. A title is not Markdown, except for its code spans."""
    title = re.sub(_SKIPS_CHECKS, r"(\1)", title)

    def pings(match: re.Match[str]) -> bool:
        return "@" in (match["active"] or "")

    def repair(match: re.Match[str]) -> str:
        return _quoted(match) if pings(match) else match[0]

    if not any(map(pings, _HAZARD.finditer(title))):
        return title
    # A stray backtick would pair with one of ours.
    title = _HAZARD.sub(lambda match: match[0].replace("`", "'") if match["markup"] else match[0], title)
    return _HAZARD.sub(repair, title)


def code_span(text: str) -> str:
    text = re.sub("`{16,}", "`", one_line(text))
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def code_block(text: str) -> str:
    fence = "`" * max(_longest_ticks(text) + 1, 3)
    return f"{fence}\n{text}\n{fence}"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _repair(text: str, may_close: Collection[Reference]) -> str:
    lines = text.split("\n")
    tokens = BLOCKS.parse(f"{text}\n\nend")
    spans = {(token.map[0], token.map[1]) for token in tokens if token.type == "inline" and token.map}
    for start, end in sorted(spans, reverse=True):
        if start < len(lines):
            lines[start:end] = [_repair_inline("\n".join(lines[start:end]), may_close)]
    if tokens and tokens[-1].type == "fence":  # it swallowed the added line, so it was left open
        lines.append(tokens[-1].markup)
    if tokens and tokens[0].type == "code_block" and tokens[0].map:
        # Placed after a list, indented code would turn into that list's text.
        lines[: tokens[0].map[1]] = [code_block(tokens[0].content.rstrip("\n"))]
    return "\n".join(lines).lstrip(" ")


def _repair_inline(text: str, may_close: Collection[Reference]) -> str:
    def repair(match: re.Match[str]) -> str:
        if match["active"]:
            return _quoted(match)
        if match["markup"]:
            return _ESCAPES.get(match[0][0], "\\`" * len(match[0]))
        return match[0] if match["harmless"] else f"{match[0]}\\"

    def defuse(match: re.Match[str]) -> str:
        if match["span"]:
            return match[0]
        before_code = match.string.startswith("`", match.end()) and not match[0][-1].isspace()
        gap = before_code and re.search(ADDRESS, match[0].split()[-1], _FLAGS)
        return defuse_closings(match[0], may_close) + " " * bool(gap)

    return re.sub(rf"{_CODE_SPAN}|(?:\\.|[^`])+", defuse, _HAZARD.sub(repair, text))


def _quoted(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    return f"{' ' * text.endswith('`', 0, start)}`{match['active']}`{' ' * text.startswith('`', end)}"


def _is_inert(text: str, may_close: Collection[Reference]) -> bool:
    return not (found := rendered_effects(text)) or found <= closing(may_close)
