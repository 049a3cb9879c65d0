"""A template being filled. Every step reads the original lines, so written text is never read as template."""

import re
from bisect import bisect
from collections import defaultdict
from functools import cached_property
from itertools import takewhile

from autopr_core.markdown.outline import BOX, Section, closed, scan, sections
from autopr_core.templates.vocabulary import Role, is_for_people, role_of
from autopr_core.text import printable

_FRONT_MATTER = re.compile(r"\A---\n(?:\w+:.*\n)+---\n")
_GUIDANCE = re.compile(
    r"[>(\[]|[*_][^*_\s]|(please|describe|explain|provide|include|briefly|give|add|write|list"
    r"|tell|summari|link|if |a (clear|short|brief)|请)",
    re.IGNORECASE,
)
_OPENS_REGION = re.compile(
    r"<!--\s*+((?=\S{0,100}?(begin|start))\S{1,200}|(?-i:BEGIN|START) [^\n]{0,200}?(?<!\s\s))\s*+-->",
    re.IGNORECASE,
)
_BLANK_TO_FILL = re.compile(
    r"([-*+]|\d\.)?\s*(\[?\.\.\.\]?|…|todo|tbd|n/a|none|change \d)?\.?", re.IGNORECASE
)


class Page:
    def __init__(self, template: str) -> None:
        self.lines = scan(closed(_FRONT_MATTER.sub("", printable(template)).strip("\n")))
        self._edits: defaultdict[int, list[tuple[int, int, str]]] = defaultdict(list)
        self._blocks: defaultdict[int, list[str]] = defaultdict(list)

    @cached_property
    def sections(self) -> list[Section]:
        """Those that a tool may write in."""
        allowed, closed_level = [], None
        for section in sections(self.lines):
            if closed_level is None or section.level <= closed_level:
                closed_level = section.level if self._is_for_people(section) else None
            if closed_level is None:
                allowed.append(section)
        return allowed

    def find(self, role: Role) -> Section | None:
        """A section that opens with boxes is a checklist, whatever it is called."""
        fitting = (section for section in self.sections if role_of(section.label) is role)
        return next((section for section in fitting if not BOX.match(self.first_line(section))), None)

    def first_line(self, section: Section) -> str:
        return next(
            (line.mask for line in self.lines[section.content : section.end] if line.mask.strip()), ""
        )

    def replace(self, index: int, span: tuple[int, int], text: str) -> None:
        """The first to claim a stretch of a line keeps it."""
        start, end = span
        edits = self._edits[index]
        at = bisect(edits, edit := (start, end, text))
        if not any(
            start < taken_end and taken < end for taken, taken_end, _ in edits[max(at - 1, 0) : at + 1]
        ):
            edits.insert(at, edit)

    def insert(self, before: int, *blocks: str) -> None:
        self._blocks[before] += filter(None, blocks)

    def write_under(self, section: Section, *blocks: str) -> None:
        """Below the label and its guidance, in place of any empty bullets."""
        index = section.content
        while index < section.end and self._is_guidance(index):
            index += 1
        self.insert(index, *blocks)
        while any(blocks) and index < section.end and _BLANK_TO_FILL.fullmatch(self.lines[index].raw.strip()):
            self.replace(index, (0, len(self.lines[index].raw)), "")
            index += 1

    def render(self) -> str:
        written: list[str] = []
        for index, line in enumerate([*self.lines, *scan("")]):
            text, done = "", 0
            for start, end, replacement in self._edits[index]:
                text += line.raw[done:start] + replacement
                done = end
            text += line.raw[done:]
            for piece in [*(piece for block in self._blocks[index] for piece in ("", block, "")), text]:
                if piece.strip() or (written and written[-1].strip()):
                    written.append(piece)
        return "\n".join(written).rstrip() + "\n"

    def _is_guidance(self, index: int) -> bool:
        line = self.lines[index]
        if not line.mask.strip():
            return not _OPENS_REGION.search(line.raw)
        is_definition = re.match(r"\[[^\]]+\]: ", line.mask)
        continues = index > 0 and line.mask[0].isalpha() and _GUIDANCE.match(self._paragraph_start(index))
        return bool(_GUIDANCE.match(line.mask) or continues) and not (is_definition or BOX.match(line.mask))

    def _paragraph_start(self, index: int) -> str:
        above = (self.lines[n].mask for n in range(index - 1, max(index - 10, -1), -1))
        return [self.lines[index].mask, *takewhile(lambda mask: mask[:1].isalpha(), above)][-1]

    def _is_for_people(self, section: Section) -> bool:
        comments = [line.raw for line in self.lines[section.content : section.end] if not line.mask.strip()]
        return section.level > 0 and is_for_people(section.label, " ".join(comments)[:300])
