"""Removes the quotes and the extra escapes that a model puts inside the strings of its answer."""

import re
from collections.abc import Callable

_MAX_LAYERS = 4
_QUOTE_PAIRS = (('"', '"'), ("'", "'"), ("“", "”"), ("‘", "’"), ("«", "»"), ("「", "」"))
_MARKDOWN_PAIRS = (("```", "```"), ("``", "``"), ("`", "`"), ("**", "**"), ("*", "*"))
_TITLE_PREFIX = re.compile(r"(?i)#{1,6} ++|\*{0,2}(?:(?:PR|pull request) )?title\*{0,2}:\*{0,2} ++")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_CODE_SPAN = r"(?<!`)`[^`\n]{1,500}+`(?!`)"
_FENCED_CODE = r"^```[^`\n]*+\n[^`]*+```"
_CODE = re.compile(rf"({_FENCED_CODE}|{_CODE_SPAN})", re.MULTILINE)
# Text about the sequence \n has a space or a quote before it. An escaped line break follows a word directly.
_ESCAPED_LINE_BREAK = re.compile(
    r"""[^\s\\"'(](?:\\r)?\\n(?:\\[rn]|[-*] |\d[.)] |```)|[.:!?](?:\\r)?\\n[A-Z]"""
)
_WHITESPACE_ESCAPES = {r"\r\n": "\n", r"\n": "\n", r"\t": "\t", "\\\\": "\\"}
_WHITESPACE_ESCAPE = re.compile(r"\\r\\n|\\[nt\\]")
_ESCAPED_QUOTE = re.compile(r"""(?<!\\)\\(["'])""")
_ESCAPED_MARKDOWN = re.compile(r"(?<!\\)\\([_`])")  # a title is not rendered, so the backslash would show
_ESCAPED_LETTER = re.compile(r"(?<=[^\W\d])\\u(?![dD][89a-fA-F]|00[0-9])([0-9a-fA-F]{4})")


def unwrap_title(title: str) -> str:
    """Return `title` without a label, a heading mark, or quotes or Markdown around all of it."""
    title = _substitute_outside_code(_ESCAPED_MARKDOWN, r"\1", _unescape_characters(title))
    for _ in range(_MAX_LAYERS):
        unwrapped = _remove_layer(title.strip())
        if unwrapped == title.strip():
            break
        title = unwrapped
    return title


def unescape_description(description: str) -> str:
    """Decode the line breaks and quotes in a `description` that was escaped twice."""
    parts = _CODE.split(description)
    prose = "x".join(parts[::2])
    if "\n" not in description.strip() and _ESCAPED_LINE_BREAK.search(prose):
        parts[::2] = [_WHITESPACE_ESCAPE.sub(_decode_whitespace, part) for part in parts[::2]]
        parts[::2] = [_ESCAPED_QUOTE.sub(r"\1", part) for part in parts[::2]]
    return _unescape_characters("".join(parts))


def _decode_whitespace(escape: re.Match[str]) -> str:
    return _WHITESPACE_ESCAPES[escape[0]]


def _unescape_characters(text: str) -> str:
    text = _substitute_outside_code(_ESCAPED_QUOTE, r"\1", text)
    return _substitute_outside_code(_ESCAPED_LETTER, lambda escape: chr(int(escape[1], 16)), text)


def _substitute_outside_code(
    escape: re.Pattern[str], replacement: str | Callable[[re.Match[str]], str], text: str
) -> str:
    parts = _CODE.split(text)
    parts[::2] = [escape.sub(replacement, part) for part in parts[::2]]
    return "".join(parts)


def _remove_layer(title: str) -> str:
    if prefix := _TITLE_PREFIX.match(title):
        return title[prefix.end() :]
    for opening, closing in (*_QUOTE_PAIRS, *_MARKDOWN_PAIRS):
        if len(title) > len(opening + closing) and title.startswith(opening) and title.endswith(closing):
            inner = title[len(opening) : -len(closing)]
            # In "`a` replaces `b`", the first and the last character belong to different pairs.
            if closing not in _APOSTROPHE.sub("", inner):
                return inner
    return title
