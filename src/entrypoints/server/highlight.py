"""Colours a diff. The page gets kinds and texts, and never markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.lexers.special import TextLexer
from pygments.token import Token, is_token_subtype
from pygments.util import ClassNotFound

from autopr_core.runs.patch import FileDiff, Line, LineKind, lines_of, spelled_out

Tokens = list[tuple[str, str]]

_MOST_CHARACTERS = 300_000  # of one patch; lexers are slow, so the rest stays plain
_LONGEST_LINE = 1_000
_PLAIN: Lexer = TextLexer()
_KINDS = {
    Token.Comment: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Literal.String: "string",
    Token.Literal: "constant",
    Token.Name.Builtin: "constant",
    Token.Name.Constant: "constant",
    Token.Name.Attribute: "constant",
    Token.Name.Function: "name",
    Token.Name.Class: "name",
    Token.Name.Decorator: "name",
    Token.Name.Tag: "name",
    Token.Generic.Heading: "name",
    Token.Generic.Subheading: "name",
}


@dataclass(frozen=True)
class HighlightedLine:
    kind: LineKind
    old: int | None
    new: int | None
    tokens: Tokens


@dataclass(frozen=True)
class HighlightedFile:
    name: str  # its path, or for a rename both
    lines: list[HighlightedLine]


def highlight(files: Sequence[FileDiff]) -> list[HighlightedFile]:
    left, done = _MOST_CHARACTERS, []
    for file in files:
        lines = list(lines_of(file))
        is_small = len(file.patch) <= left and all(len(line.text) <= _LONGEST_LINE for line in lines)
        left -= len(file.patch) * is_small
        lexer = _lexer_for(file.path) if is_small else _PLAIN
        hunks = (list(hunk) for _, hunk in groupby(lines, lambda line: line.kind == "hunk"))
        name = spelled_out(" → ".join(filter(None, [file.old_path, file.path])))
        done.append(HighlightedFile(name, [line for hunk in hunks for line in _hunk(hunk, lexer)]))
    return done


def _lexer_for(path: str) -> Lexer:
    try:
        return get_lexer_for_filename(path)
    except ClassNotFound:
        return _PLAIN


def _hunk(lines: list[Line], lexer: Lexer) -> Iterator[HighlightedLine]:
    """Each side is read as a whole, so that a string or a comment may span lines."""
    sides = [line for line in lines if line.old], [line for line in lines if line.new]
    coloured = {line: row for side in sides for line, row in zip(side, _rows(side, lexer), strict=False)}
    for line in lines:
        tokens = coloured.get(line, [])
        if "".join(text for _, text in tokens) != line.text:  # some lexers drop or rewrite text
            tokens = [("", line.text)]
        yield HighlightedLine(
            line.kind, line.old, line.new, [(kind, spelled_out(text)) for kind, text in tokens]
        )


def _rows(lines: list[Line], lexer: Lexer) -> list[Tokens]:
    rows: list[Tokens] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed("".join(f"{line.text}\n" for line in lines)):
        kind = next((kind for family, kind in _KINDS.items() if is_token_subtype(token, family)), "")
        for index, part in enumerate(text.split("\n")):
            rows += [[]] if index else []
            rows[-1] += [(kind, part)] if part else []
    return rows
