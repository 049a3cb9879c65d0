"""Ticks the box for the type of change. Any other box is a promise that only a person can make."""

import re

from autopr_core.commits.subject import ChangeType
from autopr_core.describe.parts import Parts
from autopr_core.markdown.outline import BOX, Section
from autopr_core.templates.page import Page
from autopr_core.templates.vocabulary import (
    Role,
    asks_if_breaking,
    is_attestation,
    name_length,
    names_breaking,
    role_of,
    type_named,
)

# The next best box, when a list has none for the type itself.
_NEAREST = {
    ChangeType.DEPENDENCIES: [ChangeType.BUILD, ChangeType.CHORE],
    ChangeType.CI: [ChangeType.BUILD, ChangeType.CHORE],
    ChangeType.BUILD: [ChangeType.CHORE],
    ChangeType.STYLE: [ChangeType.CHORE],
    ChangeType.TEST: [ChangeType.CHORE],
    ChangeType.REFACTOR: [ChangeType.CHORE],
}


def tick_boxes(page: Page, parts: Parts) -> None:
    for section in page.sections:
        text = " ".join(line.raw for line in page.lines[section.start : section.end])
        several = bool(re.search("that apply", text, re.I))
        for number, boxes in enumerate(_lists(page, section)):
            label = "" if number else section.label  # it speaks for the first list only
            for index in _to_tick(boxes, label, parts, several=several):
                box = BOX.match(page.lines[index].mask)
                assert box
                page.replace(index, box.span(2), "x")


def _lists(page: Page, section: Section) -> list[dict[int, str]]:
    """Each run of boxes, as their labels by line."""
    lists: list[dict[int, str]] = [{}]
    for index, line in enumerate(page.lines[section.content : section.end], section.content):
        if BOX.match(line.mask):
            lists[-1][index] = line.words.partition("]")[2].strip()
        elif line.mask[:1].strip():
            lists.append({})
    return [boxes for boxes in lists if boxes]


def _to_tick(boxes: dict[int, str], heading: str, parts: Parts, *, several: bool) -> list[int]:
    if asks_if_breaking(heading):
        return [
            index
            for index, label in boxes.items()
            if parts.breaking and re.fullmatch(r"\W*yes\W*", label, re.I)
        ]

    choices = {index: label for index, label in boxes.items() if not is_attestation(label)}
    types = {index: type_named(label) for index, label in choices.items() if not names_breaking(label)}
    # "Tests" and "Docs" under a checklist are promises; only a real choice offers both of these.
    if role_of(heading) is not Role.TYPE and not {ChangeType.FIX, ChangeType.FEATURE} <= set(types.values()):
        return []
    wanted = [parts.type, *_NEAREST.get(parts.type, [])] if parts.type else []
    plainest_first = sorted(types, key=lambda index: name_length(choices[index]))
    fitting = [index for change_type in wanted for index in plainest_first if types[index] is change_type][:1]
    breaking = [index for index in choices if parts.breaking and index not in types][:1]
    if parts.breaking:
        fitting = [index for index in fitting if not re.search("non.?breaking", choices[index], re.I)]
    return breaking + fitting if several else breaking or fitting
