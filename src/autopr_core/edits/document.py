"""A file as lines, which remembers what a model cannot see: line endings, BOM and encoding."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from autopr_core.edits.steps import Refusal
from autopr_core.secrets import redact

_BOM = "\ufeff"
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_UNWRITABLE = re.compile(r"[\x00\ufffd\ud800-\udfff]")


def as_shown(text: str) -> str:
    """The model sees each undecodable byte as U+FFFD."""
    return text if text.isascii() else _UNDECODED.sub("\ufffd", text)


def is_blank(lines: Iterable[str]) -> bool:
    return not any(map(str.strip, lines))


def without_bom(lines: Sequence[str]) -> list[str]:
    return [lines[0].removeprefix(_BOM), *lines[1:]] if lines else []


@dataclass(frozen=True)
class Document:
    lines: list[str]
    endings: list[str]
    usual_ending: str
    bom: str
    final_newline: bool
    utf8: bool

    @classmethod
    def of(cls, text: str) -> Self:
        if "\0" in text:
            raise Refusal("This file is binary or UTF-16, so it cannot be edited. Leave it as it is.")
        body = text.removeprefix(_BOM)
        pieces = re.split(r"(\r?\n)" if "\n" in body else r"(\r)", body)
        lines, endings = pieces[::2], pieces[1::2]
        usual = Counter(endings or ["\n"]).most_common(1)[0][0]
        final_newline = not lines[-1]
        lines, endings = (lines[:-1], endings) if final_newline else (lines, [*endings, usual])
        bom = _BOM if text.startswith(_BOM) else ""
        return cls(lines, endings, usual, bom, final_newline, utf8=not _UNDECODED.search(text))

    def text(self) -> str:
        endings = self.endings if self.final_newline else [*self.endings[:-1], ""]
        return self.bom + "".join(line + ending for line, ending in zip(self.lines, endings, strict=False))

    def spliced(self, start: int, old: Sequence[str], new: Sequence[str]) -> Self:
        """Puts `new` where `old` matched. A line on both sides keeps the file's own bytes."""
        stop = start + len(old)
        places: defaultdict[str, deque[int]] = defaultdict(deque)
        for at, line in enumerate(old, start):
            places[line].append(at)
        for line in places.keys() & new:
            if "\ufffd" in line and len({self.lines[at] for at in places[line]}) > 1:
                raise Refusal(
                    f"Several lines read {_quote_line(line)} but hold different unreadable bytes. "
                    "Use smaller blocks, with at most one of them in each."
                )
        nearby = set(self.endings[start:stop])
        ending = nearby.pop() if len(nearby) == 1 else self.usual_ending
        lines, endings = self.lines[:start], self.endings[:start]
        for line in new:
            kept = places[line].popleft() if places[line] else None
            lines.append(self._writable(line) if kept is None else self.lines[kept])
            endings.append(ending if kept is None else self.endings[kept])
        return replace(self, lines=lines + self.lines[stop:], endings=endings + self.endings[stop:])

    def _writable(self, line: str) -> str:
        if _UNWRITABLE.search(line):
            raise Refusal(
                f"The new line {_quote_line(line)} holds a character that stands for an unreadable byte. "
                "Leave such lines unchanged, or write them in ASCII."
            )
        if not (self.utf8 or line.isascii()):
            raise Refusal(f"This file is not UTF-8, so write new lines in ASCII, unlike {_quote_line(line)}.")
        return line


def _quote_line(line: str) -> str:
    return ascii(redact(line)[:80])
