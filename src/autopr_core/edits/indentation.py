"""Gives REPLACE the file's indentation when SEARCH had another."""

from collections.abc import Sequence
from math import gcd

from autopr_core.edits.steps import Refusal

_TAB_WIDTHS = (4, 2, 8, 3)
_OPENS = (":", "{", "(", "[", ",", ">", "\\", " do", " then")
_UNCLEAR = "SEARCH is indented unlike the file, so the indentation of REPLACE is unclear. Copy the file's."


def reindented(real: Sequence[str], old: Sequence[str], new: Sequence[str], file: Sequence[str]) -> list[str]:
    """`real` is what `old` matched in `file`. One shift and one tab width must explain every line."""
    pairs = {(_indent(mine), _indent(theirs)) for mine, theirs in zip(old, real, strict=True) if mine.strip()}
    if all(mine == theirs for mine, theirs in pairs):
        return list(new)
    step = gcd(*(len(_indent(line)) for line in (*old, *new) if line.strip() and line[0] == " "))
    widths = sorted(_TAB_WIDTHS, key=lambda width: width != step)
    shifts = {
        w: {len(theirs.expandtabs(w)) - len(mine.expandtabs(w)) for mine, theirs in pairs} for w in widths
    }
    fitting = [(width, found.pop()) for width, found in shifts.items() if len(found) == 1]
    if not fitting:
        raise Refusal(_UNCLEAR)
    width, shift = min(fitting, key=lambda fit: fit[1] != 0)
    if shift and _may_be_shifted_already(real, old, new):
        raise Refusal(_UNCLEAR)
    tabs = next((line[0] == "\t" for line in (*real, *file) if line.strip() and _indent(line)), False)
    known = dict(pairs)

    def moved(line: str) -> str:
        indent = _indent(line)
        columns = len(indent.expandtabs(width)) + shift
        if columns < 0:
            raise Refusal(_UNCLEAR)
        fresh = "\t" * (columns // width) + " " * (columns % width) if tabs else " " * columns
        return known.get(indent, fresh) + line[len(indent) :]

    return [moved(line) if line.strip() else "" for line in new]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _may_be_shifted_already(*sides: Sequence[str]) -> bool:
    """Models also drop the indentation of SEARCH alone, or of each side's first line alone."""
    real, old, new = ([line for line in side if line.strip()] for side in sides)
    if not new:
        return False
    if _indent(new[0]) != _indent(old[0]) and _indent(new[0]).startswith(_indent(real[0])):
        return True
    if len(old) > 1 or len(new) == 1 or new[0].rstrip().endswith(_OPENS):
        return False
    return len(_indent(new[1])) >= len(_indent(real[0])) > len(_indent(new[0]))
