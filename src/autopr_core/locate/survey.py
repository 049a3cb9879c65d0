"""Scores every file of a commit on each signal, from the index alone."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from autopr_core.locate.documents import Change, Document
from autopr_core.locate.history import History
from autopr_core.locate.mentions import Definers, find_definers, named_paths, named_symbols
from autopr_core.locate.query import Query
from autopr_core.locate.scoring import Scores, Signals, best, bm25, holders, rarity, scaled, summed

_LEADING_TESTS = 8
# A title with these words is about files of that role.
_TOPICS = {
    "docs": r"readme|changelog|typos?|documentation|(the|in) docs|^\W*(\w+\()?(docs|doc(?=[]:]))|tutorial",
    "test": r"flaky|(add|missing) (unit )?tests?|^\W*tests?(?=[]:])",
    "data": r"translations?|notebook|logo|icon",
}
_TOPICAL = -0.5  # in place of a handicap of 1, as such files have no definitions or logic to score with


@dataclass(frozen=True)
class Survey:
    query: Query
    documents: Mapping[str, Document]
    history: History
    definers: Definers
    weights: Mapping[str, float]  # by term
    signals: Signals

    def with_signals(self, **more: Scores) -> Self:
        return replace(self, signals=self.signals | more)


def survey_files(query: Query, documents: Sequence[Document], changes: Sequence[Change]) -> Survey:
    by_path = {document.path: document for document in documents}
    history, definers = History(changes, by_path), find_definers(documents)
    in_files = {document.path: query.terms_in(document.words) for document in documents}
    in_messages = [query.terms_in(change.words) for change in changes]
    weights = _term_weights(query, documents, in_files, in_messages)
    sources = [document.path for document in documents if document.role == "source"] or list(by_path)

    def match(texts: Mapping[str, str], found: Mapping[str, Sequence[str]] | None = None) -> Scores:
        mean = sum(len(texts[path]) + 1 for path in sources) / max(len(sources), 1)
        found = found or {path: query.terms_in(text) for path, text in texts.items() if text}
        scores = {path: bm25(found[path], len(text) / mean, weights) for path, text in texts.items() if text}
        return _against(sources, scores)

    by_text = match({d.path: d.words for d in documents}, in_files)
    by_name = match({d.path: d.path_words for d in documents})
    named, traced = named_paths(query.text, by_path)
    tests = {p: by_text.get(p, 0) + 0.3 * by_name.get(p, 0) for p, d in by_path.items() if d.role == "test"}
    signals = {
        "text": by_text,
        "path": by_name,
        "definitions": match({d.path: d.defined_words for d in documents}),
        "rare_word": _rarest_title_word(query, in_files, weights),
        "named": named,
        "traced": traced,
        "symbols": named_symbols(query, definers),
        "similar_changes": _against(sources, history.similar_changes(in_messages, weights)),
        "tested_by": _changed_with(best(tests, _LEADING_TESTS), history),
        "recent": history.recency(),
        "logic": {d.path: math.log1p(d.branches) / 3 for d in documents if d.branches},
    }
    return Survey(query, by_path, history, definers, weights, signals | _roles(query, documents))


def _against(sources: Sequence[str], scores: Scores) -> Scores:
    """The best source file sets the scale: tests and docs echo an issue more than its cause does."""
    top = max((scores.get(path, 0) for path in sources), default=0)
    return {path: _tapered(score / top) for path, score in scores.items()} if top else scaled(scores)


def _tapered(ratio: float) -> float:
    return ratio if ratio <= 1 else 1 + math.log(ratio) / 2


def _term_weights(
    query: Query,
    documents: Sequence[Document],
    in_files: Mapping[str, Sequence[str]],
    in_messages: Sequence[Sequence[str]],
) -> dict[str, float]:
    """A word that is common in commit messages or in docs is how people talk, not what the code is about."""
    sources = [in_files[document.path] for document in documents if document.role == "source"]
    code, talk = holders(sources), holders(in_messages)
    docs = holders(in_files[document.path] for document in documents if document.role == "docs")
    return {
        term: emphasis
        * rarity(code[term], len(sources))
        * rarity(talk[term], len(in_messages)) ** 0.6
        * ((code[term] + 1) / (docs[term] + 1)) ** 0.35
        for term, emphasis in query.emphasis.items()
    }


def _rarest_title_word(
    query: Query, in_files: Mapping[str, Sequence[str]], weights: Mapping[str, float]
) -> Scores:
    rare = {term: weights[term] / query.emphasis[term] for term in query.title_terms & weights.keys()}
    return scaled(
        {path: max(map(rare.__getitem__, rare.keys() & terms), default=0) for path, terms in in_files.items()}
    )


def _changed_with(tests: Sequence[str], history: History) -> Scores:
    shares = (
        (path, share / place)
        for place, test in enumerate(tests, 1)
        for path, share in history.companions(test).items()
    )
    return scaled(summed(shares), 0.5)


def _roles(query: Query, documents: Sequence[Document]) -> Signals:
    """A handicap for all but source files, unless the title names them or their kind."""
    topics = {role for role, words in _TOPICS.items() if re.search(rf"(?i)(?<!\w)({words})\b", query.title)}
    others = {document.path: document.role for document in documents if document.role != "source"}
    named, _ = named_paths(query.title, others)
    signals: Signals = {}
    for path, role in others.items():
        signals.setdefault(role, {})[path] = (_TOPICAL if role in topics else 1) - named.get(path, 0)
    return signals
