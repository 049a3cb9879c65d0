"""The arithmetic that the signals share."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

Key = TypeVar("Key")
Scores = dict[str, float]  # by path; a file that is missing scores 0
Signals = dict[str, Scores]  # by name

_SATURATION = 1.2
_LENGTH_PENALTY = 0.6


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def holders(texts: Iterable[Iterable[str]]) -> Counter[str]:
    """How many of the texts hold each term."""
    return Counter(term for terms in texts for term in set(terms))


def bm25(terms: Sequence[str], relative_length: float, weights: Mapping[str, float]) -> float:
    """`terms` are the query's terms as they occur in one text."""
    if not terms:
        return 0.0
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length)
    # fsum gives the same result in any order.
    return math.fsum(weights[term] * count / (count + damping) for term, count in Counter(terms).items())


def best(scores: Mapping[Key, float], limit: int) -> list[Key]:
    return heapq.nlargest(limit, filter(scores.__getitem__, scores), key=scores.__getitem__)


def scaled(scores: Mapping[str, float], power: float = 1) -> Scores:
    """From 0 to 1, so that a weight means the same for every issue and repository."""
    top = max(scores.values(), default=0)
    return {path: (score / top) ** power for path, score in scores.items() if score}


def summed(shares: Iterable[tuple[str, float]]) -> Scores:
    totals: Scores = {}
    for path, share in shares:
        totals[path] = totals.get(path, 0) + share
    return totals


def ranked(paths: Iterable[str], signals: Signals, weights: Mapping[str, float], top: int) -> Scores:
    """The best by weighted sum, in order. Ties keep the order of `paths`."""
    totals = dict.fromkeys(paths, 0.0)
    for name, weight in weights.items():
        for path, value in signals.get(name, {}).items():
            totals[path] += weight * value
    return dict(heapq.nlargest(top, totals.items(), key=lambda item: item[1]))
