"""A line-by-line view of Markdown as its author sees it: what is code, what is comment, what is a label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

CODE = "\x1a"  # stands in a mask for each character of code
BOLD, PLAIN = 7, 8  # the levels of labels that are not headings

_FENCE = r"""(?P<fence>^[ ]*+(?:(?P<ticks>`{3,}+)[^`\n]*+$|(?P<tildes>~{3,}+))
                .*?(?:^[ ]*+(?(ticks)(?P=ticks)`*+|(?P=tildes)~*+)[ \t]*+$|(?P<open_fence>\Z)))"""
_CODE = rf"{_FENCE} | \\[`\\] | (?<!`)(?P<span>`{{1,16}}+)[^\n]{{1,2000}}?(?<!`)(?P=span)(?!`)"
_COMMENT = r"(?P<comment><!--(?:-?>|.*?(?:-->|(?P<open_comment>\Z))))"
_FLAGS = re.VERBOSE | re.MULTILINE | re.DOTALL
_OPAQUE = {False: re.compile(_CODE, _FLAGS), True: re.compile(f"{_CODE} | {_COMMENT}", _FLAGS)}

_HEADING = re.compile(r" {0,3}(#{1,6})(?: |$)| {0,3}<h([1-6])>")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})\s*$")
_BOLD_LABEL = re.compile(
    r"(?:\d+\. |[-*] )?(\*\*|__)\S.{0,200}?\1 ?(?:[:：?]|(?<=[:：?]\*\*)|[*_]?[(（]|\s*$)"
)
_PLAIN_LABEL = re.compile(r"[^\W\d_][^:：|.]{0,80}[:：?？]\s*$")
BOX = re.compile(r"^(\s*+(?:(?:[-*+]|\d+[.)]) +)?\[)([ xX])(\])(?= |$)")


@dataclass(frozen=True)
class Line:
    """A comment or a block of code is part of one Line, however many line breaks it holds."""

    raw: str
    mask: str  # as long as `raw`, with spaces for comments and CODE for code

    @property
    def words(self) -> str:
        """The line without its comments."""
        return "".join(
            raw if mask == CODE else mask for raw, mask in zip(self.raw, self.mask, strict=True)
        ).strip()


@dataclass(frozen=True)
class Section:
    level: int  # 0 for what stands before the first label
    label: str
    start: int  # the label's line
    content: int  # the first line after the label
    end: int


def scan(text: str, *, comments: bool = True) -> list[Line]:
    def blank(match: re.Match[str]) -> str:
        return (" " if match.groupdict().get("comment") else CODE) * len(match[0])

    lines, start = [], 0
    for mask in _OPAQUE[comments].sub(blank, text).split("\n"):
        lines.append(Line(text[start : start + len(mask)], mask))
        start += len(mask) + 1
    return lines


def closed(text: str) -> str:
    """Ends a comment or fence that was left open, which would swallow whatever is added."""
    last = [*_OPAQUE[True].finditer(text)][-1:]
    if last and last[0]["open_comment"] is not None:
        return f"{text}\n-->"
    if last and last[0]["open_fence"] is not None:
        return f"{text}\n{last[0]['ticks'] or last[0]['tildes']}"
    return text


def sections(lines: Sequence[Line]) -> list[Section]:
    """Every line is in exactly one; the first has no label and may be empty."""
    labels = [(0, "", 0, 0)]
    for index, line in enumerate(lines):
        if heading := _HEADING.match(line.mask):
            labels.append((int(heading[2] or len(heading[1])), line.words, index, index + 1))
        elif underline := _underline(lines, index):
            labels.append((1 if "=" in underline else 2, line.words, index, index + 2))
        elif _BOLD_LABEL.match(line.mask):
            labels.append((BOLD, line.words, index, index + 1))
        elif _PLAIN_LABEL.match(line.mask):
            labels.append((PLAIN, line.words, index, index + 1))
    ends = [start for _, _, start, _ in labels[1:]] + [len(lines)]
    return [Section(*label, end) for label, end in zip(labels, ends, strict=True)]


def _underline(lines: Sequence[Line], index: int) -> str | None:
    is_text = re.match(rf" {{0,3}}[^\s|<>+={CODE}-]", lines[index].mask) and not BOX.match(lines[index].mask)
    below = _UNDERLINE.match(lines[index + 1].mask) if is_text and index + 1 < len(lines) else None
    return below[1] if below else None
