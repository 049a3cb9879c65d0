"""Line numbers that a model copied from a listing."""

import re
from collections.abc import Sequence

from autopr_core.edits.steps import Refusal

_GUTTER = re.compile(r" *+(\d{1,7})(?: *+([|│]) ?|(:) ?|([\t→]))")
_LEAVE_OUT = "Line numbers are not part of the file. Leave them out of SEARCH and REPLACE."


def is_numbered(lines: Sequence[str]) -> bool:
    numbers = [int(gutter[1]) for gutter in _gutters(lines)]
    return len(numbers) == len(lines) > 0 and numbers == list(range(numbers[0], numbers[0] + len(lines)))


def unnumbered(old: Sequence[str], new: Sequence[str]) -> tuple[list[str], list[str]]:
    """`old` is numbered. What looks like a gutter in `new` may be the file's own text, as in `200: "OK"`."""
    bare_old, bare_new = ([_bare(line) for line in side] for side in (old, new))
    if _gutters(new):
        on_every_line = len(_gutters(new)) == sum(bool(line.strip()) for line in new)
        loses_own_numbers = _gutters(bare_old) and not _gutters(bare_new)
        if loses_own_numbers or not (on_every_line and _is_same_listing(_gutters(old), _gutters(new)[0])):
            raise Refusal(_LEAVE_OUT)
    return bare_old, bare_new


def refuse_numbers(old: Sequence[str], new: Sequence[str], start: int) -> None:
    """For numbers in REPLACE alone, which the file cannot confirm to be a gutter or rule out."""
    gutter = _GUTTER.match(new[0]) if new else None
    if not gutter or _gutters(old):
        return
    counts_from_here = int(gutter[1]) == start + 1
    if (old and (counts_from_here or gutter[2])) or (counts_from_here and gutter[2] and is_numbered(new)):
        raise Refusal(_LEAVE_OUT)


def _gutters(lines: Sequence[str]) -> list[re.Match[str]]:
    return list(filter(None, map(_GUTTER.match, lines)))


def _bare(line: str) -> str:
    return line[gutter.end() :] if (gutter := _GUTTER.match(line)) else line


def _is_same_listing(listing: Sequence[re.Match[str]], gutter: re.Match[str]) -> bool:
    same_separator = gutter.groups()[1:] == listing[0].groups()[1:]
    return same_separator and int(listing[0][1]) - 1 <= int(gutter[1]) <= int(listing[-1][1]) + 1
