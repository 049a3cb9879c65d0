"""Follows a parametrized test's cases from one run to the next.

pytest names an object after its parameter and its row, as in `limit7-0-1`, so one new row renames all below.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from autopr_core.testing.changed import Touched
from autopr_core.testing.values import Case, Results

_NUMBERED = re.compile(r"(\w*[^\W\d])(\d{1,9})")
_NAMESAKE = re.compile(r" \(\d{1,9}\)$")
_ARGUMENT_OR_ERROR = re.compile(r"\w+ = |E ")
_VARIES = re.compile(r"0x[0-9a-f]+|/pytest-\d[^'\"\s]*")  # addresses, and `tmp_path`


def renumbered(before: Results, after: Results, touched: Touched) -> Results:
    """`before`, with each case under the name that it has in `after`."""
    cases, moved, now = _among_namesakes(before, after), dict[str, Case](), _by_function(after)
    for function, old in _by_function(before).items():
        new = now.get(function, [])
        has_other_rows = {case.name for case in old} != {case.name for case in new}
        if not (has_other_rows or function in touched.tests):
            continue
        candidates = _by_shape(new, touched, _doubled(old, new))
        for shape, rows in _by_shape(old, touched, {}).items():
            successors = candidates.get(shape, [])
            is_ambiguous = has_other_rows and len(rows) + len(successors) > 2
            pairs = _pair(rows, successors)
            for was, case in pairs:
                is_sure = _symptom(was) == _symptom(case) != () or (
                    was.name == case.name and not is_ambiguous
                )
                # A failure that cannot be told to be the old one counts as new.
                is_excused = is_sure or not was.outcome == case.outcome == "failed"
                del cases[was.name]
                moved[case.name] = replace(
                    was, name=case.name, outcome=was.outcome if is_excused else "passed"
                )
    # A row that is gone may have left its name to another.
    gone = {f"{name} (before)": case for name, case in cases.items() if name in moved}
    return replace(before, cases=cases | gone | moved)


def _among_namesakes(before: Results, after: Results) -> dict[str, Case]:
    """Tests that share a title are numbered in order, so one more or one fewer renames the others too."""

    def title(case: Case) -> str:
        return _NAMESAKE.sub("", case.name)

    cases, now = dict(before.cases), _grouped(after.cases.values(), title)
    for shared, old in _grouped(before.cases.values(), title).items():
        new = now.get(shared, [])
        if len(old) == len(new) or shared not in before.cases or shared not in after.cases:
            continue
        pairs = _pair(old, new)
        followed, taken = {was.name for was, _ in pairs}, {case.name for _, case in pairs}
        free = (case.name for case in old if case.name not in taken)
        pairs += [(was, replace(was, name=next(free))) for was in old if was.name not in followed]
        for was in old:
            del cases[was.name]
        cases |= {case.name: replace(was, name=case.name) for was, case in pairs}
    return cases


def _by_function(results: Results) -> dict[Hashable, list[Case]]:
    rows = (case for case in results.cases.values() if ".py::" in case.name and case.name.endswith("]"))
    return _grouped(rows, lambda case: case.name.partition("[")[0])


def _doubled(old: Sequence[Case], new: Sequence[Case]) -> dict[str, str]:
    """New names to old ones, where a second row with the same id made pytest number both."""
    known, names = {case.name for case in old}, {case.name for case in new}
    twins = (
        (name, {f"{name[:-1]}{joint}{number}]" for number in (0, 1)})
        for name in known - names
        for joint in ("", "_")
    )
    return {twin: name for name, both in twins if both <= names and not both & known for twin in both}


def _by_shape(rows: Sequence[Case], touched: Touched, aliases: dict[str, str]) -> dict[Hashable, list[Case]]:
    positions = {case.name: position for position, case in enumerate(rows)}

    def shape(case: Case) -> tuple[str, ...]:
        parts = aliases.get(case.name, case.name).partition("[")[2][:-1].split("-")
        return tuple(unnumbered(part, positions[case.name]) for part in parts)

    def unnumbered(part: str, position: int) -> str:
        """The digits of a value such as `ipv4` are no row number."""
        if not (found := _NUMBERED.fullmatch(part)):
            return part
        stem, row = found[1], int(found[2])
        return f"{stem}#" if row == position or (stem in touched.parameters and row < len(rows)) else part

    return _grouped(rows, shape)


def _pair(old: Sequence[Case], new: Sequence[Case]) -> list[tuple[Case, Case]]:
    """Rows of one shape, by the best sign that is left. A failure first looks for its like."""
    signs: list[Callable[[Case], Hashable]] = [
        lambda case: (case.name, case.outcome, _symptom(case)),
        lambda case: (case.outcome, _symptom(case)),
        lambda case: case.name,
        lambda _: None,
    ]
    pairs = list[tuple[Case, Case]]()
    for sign in signs:
        waiting = _grouped(new, sign)
        for key, rows in _grouped(old, sign).items():
            pairs += zip(rows, waiting.get(key, []), strict=False)
        followed, taken = {was.name for was, _ in pairs}, {case.name for _, case in pairs}
        old = [case for case in old if case.name not in followed]
        new = [case for case in new if case.name not in taken]
    return pairs


def _symptom(case: Case) -> tuple[str, ...]:
    """A failure's arguments and error, without the source and line numbers that a new row changes."""
    lines = _VARIES.sub("", case.detail).strip().splitlines()
    return tuple(list(filter(_ARGUMENT_OR_ERROR.match, lines)) or lines[-1:])


def _grouped(cases: Iterable[Case], key: Callable[[Case], Hashable]) -> dict[Hashable, list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return groups
