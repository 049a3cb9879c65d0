"""Picks the functions or line ranges of a file that are most like the issue."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from autopr_core.locate.outline import Chunk, chunks
from autopr_core.locate.query import Query
from autopr_core.locate.scoring import best, bm25
from autopr_core.locate.words import encoded, parts_of, vocabulary

_MOST_EXCERPTS = 3
_TYPICAL_VOCABULARY = 600  # characters


@dataclass(frozen=True)
class Excerpt:
    name: str  # empty outside any definition
    start: int
    end: int  # lines, from 1 and inclusive


def best_excerpts(text: str, query: Query, weights: Mapping[str, float]) -> tuple[Excerpt, ...]:
    def likeness(chunk: Chunk) -> float:
        words, name = vocabulary(encoded(chunk.text)), chunk.name.rpartition(".")[2]
        in_name = math.fsum(weights[term] for term in set(query.terms_in(vocabulary(encoded(name)))))
        in_text = bm25(query.terms_in(words), len(words) / _TYPICAL_VOCABULARY, weights)
        return in_text + in_name / math.sqrt(len(parts_of(name).split()) + 1)

    scores = {Excerpt(chunk.name, chunk.start, chunk.end): likeness(chunk) for chunk in chunks(text)}
    return tuple(best(scores, _MOST_EXCERPTS))
