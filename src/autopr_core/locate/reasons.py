"""Says in words what put a file where it is."""

from collections.abc import Iterable

from autopr_core.locate.scoring import best
from autopr_core.locate.survey import Survey
from autopr_core.locate.weights import WEIGHTS
from autopr_core.locate.words import short_vocabulary

_MOST_REASONS = 3
_MOST_WORDS = 4
_WORDING = {
    "named": "named in the issue",
    "traced": "in the stack trace",
    "symbols": "defines {symbols}",
    "path": "path matches {path}",
    "text": "mentions {text}",
    "similar_changes": "changed by similar commits",
    "tested_by": "changes with tests that match",
    "meaning": "close in meaning",
}


def reasons(survey: Survey, paths: Iterable[str]) -> dict[str, str]:
    query = survey.query
    written = short_vocabulary(query.text).split()
    spelling = {query.forms[word]: word for word in reversed(written) if word in query.forms}

    def strongest(words: str) -> str:
        terms = best({term: survey.weights[term] for term in sorted(query.terms_in(words))}, _MOST_WORDS)
        return ", ".join(spelling.get(term, term) for term in terms)

    def explain(path: str) -> str:
        document = survey.documents[path]
        defined = {name: query.symbols.get(name, 0) for name in document.defined.split()}
        details = {
            "symbols": ", ".join(best(defined, _MOST_WORDS)),
            "path": strongest(document.path_words),
            "text": strongest(document.words),
        }
        shares = {name: WEIGHTS[name] * survey.signals.get(name, {}).get(path, 0) for name in _WORDING}
        said = [_WORDING[name].format_map(details) for name in best(shares, _MOST_REASONS)]
        return "; ".join(said) or "nothing in the issue points here"

    return {path: explain(path) for path in paths}
