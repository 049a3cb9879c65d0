"""Spots pieces of the reply's own syntax that would end up in a file."""

from collections.abc import Sequence

from autopr_core.edits.steps import Refusal
from autopr_core.model import markers

UNCLEAR_DIVIDER = (
    "The block has several ======= lines, and it is unclear which one divides it. "
    "Copy SEARCH exactly and use one divider; smaller blocks can avoid such lines in the file."
)


def refuse_debris(old: Sequence[str], new: Sequence[str], divider: str, prose: bool) -> None:
    if _has_spare_divider(old, new, divider, prose):
        raise Refusal(UNCLEAR_DIVIDER)
    if prose:
        return
    filled = [line for line in new if line.strip()]
    fenced = any(line.startswith("```") for line in filled[:1] + filled[-1:])
    if fenced and not any(map(markers.FENCE.fullmatch, old)):
        raise Refusal("A code fence is inside the block. Put fences outside the markers.")


def _has_spare_divider(old: Sequence[str], new: Sequence[str], divider: str, prose: bool) -> bool:
    spare, in_conflict = 0, False
    for at, line in enumerate(new):
        in_conflict = line.startswith("<<<<<") or (in_conflict and not line.startswith(">>>>>"))
        spare += line.rstrip() == divider and not in_conflict and not _is_underline(new, at, prose)
    return spare > sum(line.rstrip() == divider for line in old)


def _is_underline(lines: Sequence[str], at: int, prose: bool) -> bool:
    title, after = lines[at - 1].strip() if at else "", lines[at + 1 : at + 3]
    fits = len(title) == len(lines[at].strip())
    if not prose:
        return fits and title.replace(" ", "").isalpha() and bool(after)
    if not title:
        return list(after[1:]) == [lines[at]]  # an overline
    return fits or (bool(after) and not after[0].strip()) or (at > 1 and lines[at - 2] == lines[at])
