"""Draws a repository as a tree with line counts and main definitions, as fully as a budget allows."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from autopr_core.locate.documents import Change, Document
from autopr_core.locate.outline import chunks
from autopr_core.text import count, one_line, shorten

CHARACTERS_PER_TOKEN = 3  # low on purpose: paths and names are denser than prose
_SHORTEST_LINE = 15
_MOST_DEFINITIONS = 5
_FOLDERS_PER_FILE = 0.5


def files_to_outline(documents: Sequence[Document], changes: Sequence[Change], tokens: int) -> list[Document]:
    """As many as could fit, the most important first: source that holds much logic and changes often."""
    commits = Counter(path for change in changes for path in change.paths)

    def importance(document: Document) -> tuple[bool, float]:
        work = math.log1p(commits[document.path]) + math.log1p(document.branches)
        return document.role == "source" and bool(document.defined), work - document.path.count("/") / 2

    return sorted(documents, key=importance, reverse=True)[: tokens * CHARACTERS_PER_TOKEN // _SHORTEST_LINE]


def draw_map(documents: Sequence[Document], texts: Mapping[str, str], tokens: int) -> str:
    """`texts` are those of `files_to_outline`, in its order."""
    files, lines, source_lines = Counter[str](), Counter[str](), Counter[str]()
    for document in documents:
        for folder in ["", *_folders_above(document.path)]:
            files[folder] += 1
            lines[folder] += document.lines
            source_lines[folder] += document.lines * (document.role == "source")
    notes = {folder: f"({count(files[folder], 'file')}, {count(lines[folder], 'line')})" for folder in files}
    for document in documents:
        if document.path in texts:
            names = _main_definitions(texts[document.path]) if document.defined else ""
            notes[document.path] = f"({document.lines}){names}" if document.lines else ""

    by_size = sorted(filter(None, files), key=lambda folder: (-source_lines[folder], -lines[folder]))
    places = {path: float(place) for place, path in enumerate(texts)}
    places |= {folder: place / _FOLDERS_PER_FILE for place, folder in enumerate(by_size)}
    places |= {folder: place / 10 for place, folder in enumerate(f for f in by_size if f.count("/") == 1)}
    entries = sorted(places, key=places.__getitem__)

    def draw(size: int) -> str:
        shown = sum(entry in texts for entry in entries[:size])
        head = f"{count(files[''], 'file')}, {count(lines[''], 'line')}; {shown:,} listed, as name (lines)"
        return "\n".join([head, *_tree(entries[:size], notes, files)])

    sizes = range(1, min(len(entries), tokens) + 1)
    return draw(bisect_right(sizes, tokens * CHARACTERS_PER_TOKEN, key=lambda size: len(draw(size))))


def _tree(entries: Sequence[str], notes: Mapping[str, str], files: Mapping[str, int]) -> Iterable[str]:
    paths = sorted({*entries, *(folder for entry in entries for folder in _folders_above(entry))})
    above = [""]
    for path, following in zip(paths, [*paths[1:], ""], strict=False):
        if path in files and following.startswith(path) and files.get(following) == files[path]:
            continue  # it holds nothing but the next folder, so the two share a line
        while not path.startswith(above[-1]):
            above.pop()
        yield f"{' ' * (len(above) - 1)}{one_line(path.removeprefix(above[-1]))} {notes[path]}".rstrip()
        if path in files:
            above.append(path)


def _folders_above(path: str) -> Iterable[str]:
    return accumulate(f"{name}/" for name in path.split("/")[:-1])


def _main_definitions(text: str) -> str:
    """The longest at the top level, public ones first. A class is as long as its methods."""
    lengths = Counter[str]()
    for chunk in chunks(text):
        lengths[chunk.name.partition(".")[0]] += chunk.end - chunk.start + 1
    names = sorted(filter(None, lengths), key=lambda name: (name.startswith("_"), -lengths[name]))
    return ": " + ", ".join(shorten(name, 60) for name in names[:_MOST_DEFINITIONS]) if names else ""
