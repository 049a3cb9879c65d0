"""Applies one SEARCH/REPLACE block to one file."""

from collections.abc import Iterator, Sequence

from autopr_core.edits import gutters
from autopr_core.edits.debris import UNCLEAR_DIVIDER, refuse_debris
from autopr_core.edits.document import Document, is_blank, without_bom
from autopr_core.edits.foreign import refuse_foreign_syntax
from autopr_core.edits.indentation import reindented
from autopr_core.edits.laziness import refuse_laziness
from autopr_core.edits.matching import Finder, Match, nearest
from autopr_core.edits.paths import is_prose
from autopr_core.edits.redaction import restore_secrets
from autopr_core.edits.steps import Block, Refusal
from autopr_core.model import markers
from autopr_core.secrets import REDACTED

_MAX_DIVIDERS = 20
_OVERLAP = "An earlier block already edits these lines. Merge the two into one block."


class Draft:
    """A file part-way through a reply."""

    def __init__(self, text: str, known_secrets: Sequence[str]) -> None:
        self.document = Document.of(text)
        self.known_secrets = known_secrets
        self.original = Finder(self.document.lines, known_secrets)
        self.searched: set[tuple[str, ...]] = set()

    def apply(self, block: Block) -> None:
        if is_blank(self.document.lines):
            self._fill(block)
            return
        finder = Finder(self.document.lines, self.known_secrets)
        divider, old, new, match = self._locate(block, finder)
        start, lines = match.starts[0], self.document.lines
        if _may_be_content(block, divider, lines[start + len(old) : start + len(old) + 2]):
            raise Refusal(UNCLEAR_DIVIDER)
        if old == new:
            return
        real, before = lines[start : start + len(old)], self.original.find(old)
        _refuse_ambiguity(match, before)
        searched = tuple(map(str.rstrip, real))
        # A closer match in the untouched file was the one meant, and an earlier block has changed it.
        if searched in self.searched or (before and before.looseness < match.looseness):
            raise Refusal(_OVERLAP)
        _vet(block, divider, old, new, start)
        self.searched.add(searched)
        if any(REDACTED in line for line in old):
            matched = finder.masked_lines[start : start + len(old)]
            old, new = restore_secrets(matched, old, new, self.known_secrets)
        old, new = (reindented(real, old, side, lines) for side in (old, new))
        self.document = self.document.spliced(start, old, new)

    def _fill(self, block: Block) -> None:
        divider = block.dividers[0]
        if not searches_nothing(block):
            raise Refusal("This file is empty. Leave SEARCH empty to fill it.")
        new = without_bom(block.body[divider + 1 :])
        _vet(block, divider, [], new, start=0)
        self.document = self.document.spliced(0, self.document.lines, new)

    def _locate(self, block: Block, finder: Finder) -> tuple[int, list[str], list[str], Match]:
        """The divider that gives the longest SEARCH found in the file, both sides, and where."""
        if len(block.dividers) > _MAX_DIVIDERS:
            raise Refusal(UNCLEAR_DIVIDER)
        for divider in reversed(block.dividers):
            for old, new in _readings(block.body[:divider], block.body[divider + 1 :]):
                if not is_blank(old) and (match := finder.find(old)):
                    return divider, old, new, match
        if searches_nothing(block):
            raise Refusal("An empty SEARCH creates a file, but this one exists. Quote the lines to change.")
        wanted = block.body[: block.dividers[len(block.dividers) // 2]]
        if self.original.find(wanted):
            raise Refusal(_OVERLAP)
        shown = self.original.masked_lines or finder.masked_lines
        raise Refusal(
            "SEARCH matches no lines. Copy whole lines exactly, without their numbers. The nearest are:\n"
            + nearest([line.text for line in shown], wanted)
        )


def searches_nothing(block: Block) -> bool:
    return is_blank(block.body[: block.dividers[0]])


def _readings(search: Sequence[str], replace: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The sides as written, then without blank lines that pad both, then without line numbers."""
    old, new = without_bom(search), without_bom(replace)
    yield old, new
    head = min(_blank_run(old), _blank_run(new))
    tail = min(_blank_run(old[head:][::-1]), _blank_run(new[head:][::-1]))
    if head or tail:
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        yield old, new
    if gutters.is_numbered(old):
        yield gutters.unnumbered(old, new)


def _blank_run(lines: Sequence[str]) -> int:
    return next((at for at, line in enumerate(lines) if line.strip()), len(lines))


def _refuse_ambiguity(match: Match, before: Match | None) -> None:
    if len(match.starts) == 1:
        return
    # Nothing is written on a refusal, so the model needs the numbers of the untouched file.
    untouched = before if before and len(before.starts) > 1 else None
    places = ", ".join(str(start + 1) for start in (untouched or match).starts)
    when = "" if untouched else " after the earlier blocks are applied"
    raise Refusal(
        f"SEARCH matches more than once{when}: at lines {places}. "
        "Add neighbouring lines to both sides until it matches one place."
    )


def _may_be_content(block: Block, divider: int, following: Sequence[str]) -> bool:
    """If the file goes on as the block does, the real SEARCH may be longer and miscopied."""
    if not (following and markers.DIVIDER.fullmatch(following[0])):
        return False
    return divider != block.dividers[-1] or tuple(following) == block.body[divider : divider + 2]


def _vet(block: Block, divider: int, old: Sequence[str], new: Sequence[str], start: int) -> None:
    refuse_debris(old, new, block.body[divider].rstrip(), is_prose(block.path))
    refuse_foreign_syntax(block.path, old, new)
    gutters.refuse_numbers(old, new, start)
    refuse_laziness(old, new, is_prose(block.path))
