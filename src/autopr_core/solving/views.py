"""Shows parts of files to the model, and never the same lines twice."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from autopr_core.locate.outline import chunks
from autopr_core.secrets import redact
from autopr_core.text import shorten, unix_lines

Range = tuple[int, int]  # lines, from 1 and inclusive

_HEAD_LINES = 25  # where the imports are
_SMALLEST_GAP = 4  # fewer lines than this cost less to show than to leave out
_LONGEST_LINE = 2_000
_LONGEST_NAMED, _LONGEST_DECORATOR = 300, 30  # lines
# Words that are plainly code: after a dot or a backtick, called, or with a hump or an underscore.
_CODE_WORD = re.compile(r"[`.]([A-Za-z_]\w++)|\b(\w++)(?=\()|\b(?=\w*?(?:_|[a-z][A-Z]))(\w++)")


@dataclass(frozen=True)
class View:
    text: str
    lines: frozenset[int]


def lines_of(text: str) -> list[str]:
    return unix_lines(text).removesuffix("\n").split("\n")


def view(
    path: str,
    text: str,
    wanted: Iterable[Range],
    limit: int,
    seen: Collection[int] = (),
    known_secrets: Iterable[str] = (),
) -> View:
    """The whole file if it fits in `limit` characters, else as much of `wanted` as does, in that order.

    The whole file is redacted first, since an excerpt may begin or end inside a secret.
    """
    lines = [shorten(line, _LONGEST_LINE) for line in lines_of(redact(text, known_secrets))]
    chosen: set[int] = set()
    for start, end in [(1, len(lines))] if len(text) <= limit else wanted:
        for number in range(max(start, 1), min(end, len(lines)) + 1):
            if (
                number not in chosen
                and number not in seen
                and (limit := limit - len(lines[number - 1]) - 1) >= -1
            ):
                chosen.add(number)
    runs: list[Range] = []
    for number in sorted(chosen):
        joins = runs and number - runs[-1][1] <= _SMALLEST_GAP
        runs.append((runs.pop()[0] if joins else number, number))
    shown = [
        f'<file path="{path}" lines="{start}-{end} of {len(lines)}">\n'
        + "\n".join(lines[start - 1 : end])
        + "\n</file>"
        for start, end in runs
    ]
    return View(
        "\n".join(shown), frozenset(number for start, end in runs for number in range(start, end + 1))
    )


def ranges_to_edit(text: str, plan_words: str, likely: Sequence[Range]) -> list[Range]:
    """The definitions that the plan names, the imports, and the one place most like the issue."""
    return [*named_in(plan_words, text), (1, _HEAD_LINES), *likely[:1]]


def named_in(words: str, text: str) -> list[Range]:
    """The definitions in `text` that `words` name as code, smallest first. A large class is left out."""
    names = {
        name for match in _CODE_WORD.findall(words) for name in match if name and not name.startswith("__")
    }
    found = definitions(text, names | set(re.findall(r"\b\w++\.__\w+", words)))  # every class has an __init__
    fitting = [(start, end) for start, end in found if end - start < _LONGEST_NAMED]
    return sorted(fitting, key=lambda lines: lines[1] - lines[0])


def definitions(text: str, names: Collection[str]) -> list[Range]:
    """Each whole, with what is nested in it and with what stands right above it, such as a decorator."""
    lines, ranges, current = lines_of(text), list[Range](), None
    for chunk in chunks(text):
        if current and f"{chunk.name}.".startswith(f"{current}."):
            ranges.append((ranges.pop()[0], chunk.end))
        elif current := chunk.name if chunk.name in names or chunk.name.rpartition(".")[2] in names else None:
            above = lines[max(chunk.start - 1 - _LONGEST_DECORATOR, 0) : chunk.start - 1]
            ranges.append((chunk.start - len(list(takewhile(str.strip, reversed(above)))), chunk.end))
    return ranges


def parse_read(argument: str) -> tuple[str, Range | str | None]:
    """`path`, `path 10-40` or `path::name`."""
    argument = argument.strip("`'\" ")
    if span := re.fullmatch(r"(.*?[^ :])[ :]++(\d{1,7})(?:[-: ]++(\d{1,7}))?", argument):
        start = int(span[2])
        return span[1], (start, int(span[3]) if span[3] else start + 100)
    path, _, name = argument.partition("::")
    return path, name or None
