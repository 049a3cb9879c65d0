"""What a text does on GitHub beyond being read, as a renderer would see it."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from autopr_core.commits.references import Reference, closings

RENDERER = MarkdownIt("commonmark", {"inline_definitions": True}).enable("table")

URL = r"(?<![^\s(])https?://[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?/(?u:[^\s<`\\\]\0])*"
MENTION = r"(?<![a-z0-9])@[a-z0-9](?:[\w./@-]*[a-z0-9])?"
COMMAND = r"^/[a-z][a-z-]*(?=\s|$)"
_FLAGS = re.IGNORECASE | re.ASCII | re.MULTILINE
_URLS, _MENTIONS = re.compile(URL, _FLAGS), re.compile(MENTION, _FLAGS)
_MARKUP = re.compile(r"<!--(?:-?>|.*?(?:-->|\Z))|<[a-z/!?][^<>]*>?", re.IGNORECASE | re.DOTALL)
# GitHub links a bare address up to the next space or "<", and has footnotes. This parser does neither.
ADDRESS = r"(?:://|www\.)[^\s<]*+"
_FOOTNOTE = re.compile(r"(?m)^[ \t]*+\[\^[^\]\s]{1,999}\]:")


class Effect(NamedTuple):
    kind: Literal["closing", "mention", "command", "image", "comment", "html", "definition", "unreadable"]
    text: str


def closing(issues: Iterable[Reference]) -> set[Effect]:
    return {Effect("closing", f"{issue.repository}#{issue.number}") for issue in issues}


def rendered_effects(text: str) -> set[Effect]:
    tokens = RENDERER.parse(f"{text}\n\nend")
    found = {effect for token in tokens for effect in _of_block(token)}
    if "[^" in text and any(effect.text.startswith("[^") for effect in found):
        found |= {Effect("definition", token.content) for token in tokens if token.type == "code_block"}
    # Past its nesting limit the parser stops reading, but GitHub's does not.
    too_deep = any(token.level >= RENDERER.options["maxNesting"] - 1 for token in tokens)
    if too_deep or tokens[-1].type != "paragraph_close":
        found.add(Effect("unreadable", "a block that is never closed"))
    return found


def effects(text: str) -> set[Effect]:
    """Bots read the source, so a command counts even in code or in a comment."""
    commands = re.findall(f"{COMMAND}.*", text, _FLAGS)
    return rendered_effects(text) | {Effect("command", line.strip()) for line in commands}


def _of_block(token: Token) -> Iterator[Effect]:
    if token.type == "definition":  # it shows nothing here, but is a footnote to GitHub or feeds an image
        yield Effect("definition", f"[{token.meta['label']}]: {token.meta['url']} {token.meta['title']}")
    elif token.type == "html_block":
        yield from _of_markup(token.content)
        yield from _of_words([html.unescape(part) for part in _MARKUP.split(token.content)])
    elif token.children:
        if footnote := _FOOTNOTE.search(token.content):
            yield Effect("definition", token.content[footnote.start() :].lstrip())
        if _swallows_markup(token):
            yield Effect("unreadable", "an address that runs into other markup")
        if _undoes_markup(token):
            yield Effect("unreadable", "markup inside a footnote's reference")
        for child in token.children:
            if child.type == "html_inline":
                yield from _of_markup(child.content)
            elif child.type == "image":
                yield Effect("image", str(child.attrs["src"]))
        yield from _of_words([_reading(child) for child in token.children])


def _swallows_markup(inline: Token) -> bool:
    """Whether a bare address takes in the start of a code span or a link, or the escape before a tag."""
    marks = {"code_inline": "\0", "link_open": "\0", "link_close": " ", "softbreak": " ", "hardbreak": " "}
    words = "".join(marks.get(child.type, child.content) for child in inline.children or [])
    escapes = (match[0].endswith("\\<") for match in re.finditer(f"{ADDRESS}<?", inline.content, _FLAGS))
    return any("\0" in address for address in re.findall(ADDRESS, words, _FLAGS)) or any(escapes)


def _undoes_markup(inline: Token) -> bool:
    """GitHub shows a reference to no footnote as its source, so code inside one is no longer code."""
    marked = ("code_inline", "link_open", "html_inline", "image", "softbreak", "hardbreak")
    words = "".join("\0" if child.type in marked else child.content for child in inline.children or [])
    if "[^" in words and not re.search(r"\\\]|&(?:#|rsqb|rbrack)", inline.content):  # such a "]" ends none
        words = re.sub(r"\[\^[^\[\]\0]*+\]", "", words)
    return "]" in words.partition("[^")[2]


def _of_markup(source: str) -> Iterator[Effect]:
    for piece in _MARKUP.findall(source):
        yield Effect("comment" if piece.startswith("<!--") else "html", piece)


def _of_words(runs: Sequence[str]) -> Iterator[Effect]:
    """Markup between two runs of text may part them, or vanish."""
    for words in {"".join(runs), "\0".join(runs)}:
        yield from (Effect("mention", name) for name in _MENTIONS.findall(_URLS.sub("", words)))
    yield from closing(closings("".join(runs)))


def _reading(token: Token) -> str:
    if closings(f"fix {(target := token.attrs.get('href', ''))}"):
        return f"{target} "
    stand_ins = {"code_inline": "~", "softbreak": " ", "hardbreak": " ", "html_inline": "", "image": "~"}
    return stand_ins.get(token.type, token.content)
