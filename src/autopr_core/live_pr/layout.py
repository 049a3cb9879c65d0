"""Reads a live body by its labels, which hold even where a person has changed the text under them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from autopr_core.commits.references import CLOSING
from autopr_core.live_pr.blocks import Keyed, Span, is_label, label_of
from autopr_core.markdown.outline import BOLD

_MOST_LABELS = 100
_BOLD_NAME = re.compile(r"(\*\*|__).{1,200}?\1")


def renamed_labels(live: Sequence[Keyed], fresh: Sequence[Keyed], old: Collection[str]) -> dict[str, str]:
    """The new key for an old one: `**Issue:** #` is the same label once it names an issue."""

    def by_name(these: Sequence[Keyed], others: Sequence[Keyed]) -> dict[str, Keyed]:
        shared = {section.key for section in others}
        bold = (section for section in these if section.level == BOLD and section.key not in shared)
        return {name[0]: section for section in bold if (name := _BOLD_NAME.search(section.label))}

    before = by_name(live, fresh)
    return {
        was.key: now.key
        for name, now in by_name(fresh, live).items()
        if (was := before.get(name)) and was.key in old and now.key not in old
        if any(CLOSING.search(label) or "Refs " in label for label in (was.label, now.label))
    }


def swapped_labels(live: Sequence[Keyed], fresh: Sequence[Keyed], old: Collection[str]) -> set[str]:
    """Those that we now write in another order. A template's never move, so they are part of our prose."""
    recorded = {key: number for number, key in enumerate(old)}
    starts = {section.key: section.start for section in live if section.key in recorded}
    keys = [section.key for section in fresh if section.level >= BOLD and section.key in starts]
    pairs = combinations(keys[:_MOST_LABELS], 2)
    return {key for a, b in pairs if recorded[a] > recorded[b] and starts[a] > starts[b] for key in (a, b)}


def outside_blocks(live: Sequence[Keyed], spans: Mapping[str, Span], keys: Mapping[str, str]) -> list[Keyed]:
    """The sections that do not begin in the middle of one of our blocks, under their new `keys`."""
    inside = {index for start, end in spans.values() for index in range(start + 1, end)}
    return [replace(each, key=keys.get(each.key, each.key)) for each in live if each.start not in inside]


def reworded_prose(live: Sequence[Keyed], old: Collection[str], new: Collection[str]) -> dict[str, list[str]]:
    """By section, the blocks under labels such as "Key changes:", which belong to its last wording."""
    found: dict[str, list[str]] = {}
    owner, present = "", {section.key for section in live}
    after = dict(pairwise(["", *filter(is_label, new)]))
    for section in live:
        if section.key in new or (section.key in old and section.level < BOLD):
            owner = section.key
        elif section.key in old:
            found.setdefault(owner, []).extend(key for key in (section.key, f"{section.key}t") if key in old)
        elif section.level and after.get(owner, owner) not in present:  # a person has reworded that label
            owner = after.get(owner, owner)
    return found


def places(
    live: Sequence[Keyed], spans: Mapping[str, Span], new: Sequence[str], comment: int, length: int
) -> dict[str, int]:
    """The line before which each block belongs: that of the next one, but never outside its own section."""
    starts = {section.key: section.start for section in live if section.level < BOLD or section.key in new}
    starts[""] = -1
    found, position = {}, comment
    for key in reversed(new):
        if key in spans:
            position = spans[key][0]
        elif (start := starts.get(label_of(key))) is not None:
            end = min((line for line in (*starts.values(), comment) if line > start), default=length)
            position = start if is_label(key) else position if start < position < end else end
        found[key] = position
    return found
