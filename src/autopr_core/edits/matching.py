"""Finds whole lines in a file. Only white space may differ, and a stricter match beats a looser."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from autopr_core.edits.document import as_shown
from autopr_core.edits.redaction import MaskedLine, mask_lines
from autopr_core.secrets import REDACTED

_VIEWS: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
_MAX_PLACES, _MAX_SHOWN, _MAX_WIDTH = 8, 30, 200


@dataclass(frozen=True)
class Match:
    starts: list[int]
    looseness: int


class Finder:
    """Searches joined text, since comparing slices line by line is quadratic in a repetitive file."""

    def __init__(self, lines: Sequence[str], known_secrets: Sequence[str] = ()) -> None:
        self.lines = lines
        self._known_secrets = known_secrets
        self._joined: dict[int, str] = {}

    @cached_property
    def masked_lines(self) -> list[MaskedLine]:
        return mask_lines(self.lines, self._known_secrets)

    def find(self, wanted: Sequence[str]) -> Match | None:
        """A line of `wanted` that contains a placeholder is compared with the redacted file."""
        redacted_lines = {as_shown(line.strip()) for line in wanted if REDACTED in line}
        if not redacted_lines:
            return self._find_literal(wanted)
        visible_lines = [
            masked.text if as_shown(masked.text.strip()) in redacted_lines else line
            for line, masked in zip(self.lines, self.masked_lines, strict=True)
        ]
        return Finder(visible_lines)._find_literal(wanted)

    def _find_literal(self, wanted: Sequence[str]) -> Match | None:
        for looseness in range(len(_VIEWS)):
            if looseness not in self._joined:
                self._joined[looseness] = _join(self.lines, looseness)
            text, needle = self._joined[looseness], _join(wanted, looseness)
            starts: list[int] = []
            at = -1
            while len(starts) < _MAX_PLACES and (at := text.find(needle, at + 1)) >= 0:
                starts.append(text.count("\n", 0, at))
            if starts:
                return Match(starts, looseness)
        return None


def nearest(lines: Sequence[str], wanted: Sequence[str]) -> str:
    """The numbered lines most like `wanted`. They are only ever shown, never edited."""
    start = _likeliest_start(lines, wanted)
    differing = (
        at
        for at, line in enumerate(wanted, start)
        if 0 <= at < len(lines) and line.strip() != lines[at].strip()
    )
    first = max(start - 2, next(differing, start) - _MAX_SHOWN // 2, 0)
    stop = min(start + len(wanted) + 2, first + _MAX_SHOWN, len(lines))
    return "\n".join(f"{at + 1} | {as_shown(lines[at][:_MAX_WIDTH])}" for at in range(first, stop))


def _join(lines: Sequence[str], looseness: int) -> str:
    text = "\n".join(["", *map(_VIEWS[looseness], lines), ""])
    return as_shown(text) if looseness else text


def _likeliest_start(lines: Sequence[str], wanted: Sequence[str]) -> int:
    places = defaultdict(list)
    for at, line in enumerate(lines):
        places[line.strip()].append(at)
    votes: defaultdict[int, float] = defaultdict(float)
    for offset, line in enumerate(wanted):
        found = places[line.strip()] if line.strip() else []
        for at in found[:_MAX_PLACES]:
            votes[at - offset] += 1 / len(found)
    if votes:
        return max(votes, key=votes.__getitem__)
    offset, longest = max(enumerate(wanted), key=lambda pair: len(pair[1].strip()))
    likeness = SequenceMatcher(b=longest.strip()[:_MAX_WIDTH], autojunk=False)

    def score(at: int, measure: Callable[[], float]) -> float:
        likeness.set_seq1(lines[at].strip()[:_MAX_WIDTH])
        return measure()

    distinct = [found[0] for found in places.values() if found]
    rough = Counter({at: score(at, likeness.quick_ratio) for at in distinct}).most_common(_MAX_PLACES)
    return max((at for at, _ in rough), key=lambda at: score(at, likeness.ratio), default=0) - offset
