"""Carries a person's ticks over to the new version of a block."""

from collections import Counter
from collections.abc import Collection

from autopr_core.live_pr.blocks import Lines
from autopr_core.markdown.outline import BOX


def ticks_of(lines: Lines) -> list[int]:
    return [number for number, (_, _, ticked) in enumerate(_boxes(lines)) if ticked]


def carry_ticks(live: Lines, ours: Collection[int], fresh: Lines) -> tuple[Lines, list[int]] | None:
    """`fresh` with a person's ticks, and the ticks to record. None if a box that they ticked would vanish."""
    theirs = {
        label: ticked
        for number, (_, label, ticked) in enumerate(_boxes(live))
        if ticked != (number in ours)  # it differs from how we left it
    }
    lines, recorded = list(fresh), []
    for number, (index, label, ticked) in enumerate(_boxes(fresh)):
        if label in theirs:
            choice = theirs.pop(label)
            lines[index] = BOX.sub(rf"\1{'x' if choice else ' '}\3", lines[index], count=1)
            ticked = not choice  # recorded as differing, so that it stays theirs
        recorded += [number] * ticked
    return None if any(theirs.values()) else (lines, recorded)


def _boxes(lines: Lines) -> list[tuple[int, tuple[str, int], bool]]:
    """Each box's line, its label (numbered, as labels repeat) and whether it is ticked."""
    seen: Counter[str] = Counter()
    boxes = []
    for index, line in enumerate(lines):
        if box := BOX.match(line):
            seen[label := line[box.end() :].strip()] += 1
            boxes.append((index, (label, seen[label]), box[2] != " "))
    return boxes
