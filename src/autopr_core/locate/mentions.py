"""What an issue names outright: paths, the frames of a stack trace, and symbols."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from autopr_core.locate.documents import Document
from autopr_core.locate.query import Query
from autopr_core.locate.scoring import Scores, summed

Definers = Mapping[str, Sequence[str]]  # from a name to the paths that define it

_MOST_AT_EACH_END = 100  # of a text; each mention is compared with every file of its name
_PATH = re.compile(r"""([\w./\\$@+-]++)(", line \d|:\d|\(\d| in \w)?""")
_WELL_KNOWN = re.compile(r"[A-Z]{5,}|[A-Z]\w+file|[Rr]eadme")  # README and Makefile need no extension


def named_paths(text: str, paths: Iterable[str]) -> tuple[Scores, Scores]:
    """The files that `text` names, and those in its stack traces, where the innermost frame counts most."""
    by_name = defaultdict(list)
    for path in paths:
        name = path.rpartition("/")[2]
        by_name[name].append(path)
        if name == path and "." in name and _WELL_KNOWN.fullmatch(bare := name.partition(".")[0]):
            for spelling in {bare, bare.lower(), bare.upper(), bare.title()}:
                by_name[spelling].append(path)

    mentions = []
    for written, line in _PATH.findall(text):
        parts = written.rstrip(".").replace("\\", "/").split("/")
        if parts[-1] in by_name and ("." in parts[-1] or _WELL_KNOWN.fullmatch(parts[-1])):
            mentions.append((parts, line))
    del mentions[_MOST_AT_EACH_END:-_MOST_AT_EACH_END]

    named: Scores = {}
    frames = []
    for parts, line in mentions:
        found = _closest(parts, by_name[parts[-1]])
        if line:
            frames.append(found)
        else:
            named |= {path: max(named.get(path, 0), 1 / len(found)) for path in found}
    if "most recent call last" in text:
        frames.reverse()
    traced: Scores = {}
    for depth, found in enumerate(frames, 1):
        traced |= {path: max(traced.get(path, 0), 1 / len(found) / depth) for path in found}
    return named, traced


def _closest(parts: Sequence[str], paths: list[str]) -> list[str]:
    """Those of `paths` that share the longest tail with a path that may be from another machine."""
    for size in range(2, len(parts) + 1):
        tail = "/" + "/".join(parts[-size:])
        if not (closer := [path for path in paths if f"/{path}".endswith(tail)]):
            break
        paths = closer
    return [path for path in paths if path == "/".join(parts)] or paths


def find_definers(documents: Iterable[Document]) -> Definers:
    definers = defaultdict(list)
    for document in documents:
        if document.role == "source":
            for name in document.defined.split():
                definers[name].append(document.path)
    return dict(definers)


def named_symbols(query: Query, definers: Definers) -> Scores:
    shares = summed(
        (path, emphasis / len(definers[name]))
        for name, emphasis in query.symbols.items()
        for path in definers.get(name, ())
    )
    return {path: math.log1p(share) for path, share in shares.items()}
