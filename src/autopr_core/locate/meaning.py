"""What an embedding model is given, and how its nearest passages become a signal."""

from collections.abc import Iterable

from autopr_core.locate.outline import chunks
from autopr_core.locate.query import Query
from autopr_core.locate.scoring import Scores

NEIGHBOURS = 200
_PASSAGE_CHARS = 1_000
_RANK_DAMPING = 10


def passages(path: str, text: str) -> list[str]:
    """One for each function and class."""
    return [_compact(f"{path} {chunk.name} {chunk.text}") for chunk in chunks(text) if chunk.text.strip()]


def question(query: Query) -> str:
    return _compact(query.text)


def reciprocal_ranks(nearest: Iterable[str]) -> Scores:
    """`nearest` is the path of each passage, nearest first. Ranks suit any model, as distances would not."""
    return {path: _RANK_DAMPING / place for place, path in enumerate(dict.fromkeys(nearest), _RANK_DAMPING)}


def _compact(text: str) -> str:
    return " ".join(text.split())[:_PASSAGE_CHARS].encode(errors="replace").decode()
