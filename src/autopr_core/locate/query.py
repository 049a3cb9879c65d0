"""Reads an issue as a query: which words it holds, and how much its author meant each."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from autopr_core.locate.words import encoded, forms_of, names_in, other_words, parts_of, stem, whole

MAX_CHARS = 60_000
_MAX_TERMS = 300

_BOILERPLATE = re.compile(
    r"""<!--(?s:.*?)(?:-->|\Z) | https?://[^/\s]+
      | ^[ \t]*+(?: \#{2,}\ .* | \*\*[^*\n]*\*\*:?[ \t]* | [-*]\ \[[ xX]\].*   # an issue form's own text
                  | [\w .*-]{1,32}(?::|==|\ )\ *+v?\d+\.\d\S*+.{0,40} )$       # a list of versions
    """,
    re.VERBOSE | re.MULTILINE,
)
_LISTING = re.compile(r"```(?s:.*?)(?:```|\Z)|^(?:[ \t]|>>>|\.\.\.|File |Traceback).*", re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`\n]+`")
_WRITTEN_AS_CODE = re.compile(r"`[^`\n]+`|\.\w+|\b\w++\(|\b\w+?[_A-Z]\w*")
_FILLER = """a about actual after all also an and any are as at be because been before behavior behaviour
    being bug but by can case could description do does doesn don example expect expected following for from
    get has have here how however i if in instead into is isn issue it its just like look make may me more my
    need no not now of on one only or other our out please problem reproduce s same see seem should since so
    some something still such t than thanks that the their them then there these they think this to try up us
    use used using version want was way we were what when where which while why will with without work working
    works would you your"""
_STOP_WORDS = frozenset(_FILLER.split())


@dataclass(frozen=True)
class Query:
    title: str
    text: str  # title and body, as written
    emphasis: Mapping[str, float]  # by term, which is a stem
    forms: Mapping[str, str]  # from each word that counts to its term
    title_terms: frozenset[str]
    symbols: Mapping[str, float]  # names that the repository may define, by emphasis

    def terms_in(self, words: str) -> list[str]:
        return list(filter(None, map(self.forms.get, words.split())))


def parse_query(title: str, body: str) -> Query:
    title, body = title[:MAX_CHARS], body[:MAX_CHARS]
    said = f"{title}\n{_BOILERPLATE.sub('', body)}"
    counts, title_terms = Counter(_terms(said)), frozenset(_terms(title))
    in_prose = set(_terms(_LISTING.sub("", said)))
    in_code_spans = Counter(_terms(" ".join(_CODE_SPAN.findall(said)), dropped=()))
    counts |= in_code_spans
    simple = {*map(stem, parts_of(" ".join(_names(said))).split()), *other_words(encoded(said))}
    emphasis = {
        term: math.sqrt((1 + math.log(count)) / (1 + position / 20))
        * (1.6 if term in title_terms else 1)
        * (1.4 if term in in_prose else 1)
        * (2 if term in in_code_spans else 1)
        * (1 if term in simple else 0.5)  # a compound's parts have been counted already
        * (1 if len(term) > 2 and not term.isdigit() else 0.4)
        for position, (term, count) in enumerate(counts.items())
    }
    emphasis = dict(sorted(emphasis.items(), key=lambda item: -item[1])[:_MAX_TERMS])
    forms = {form: term for term in emphasis for form in forms_of(term)}
    return Query(title, f"{title}\n{body}", emphasis, forms, title_terms, _symbols(title, said))


def _terms(text: str, dropped: Container[str] = _STOP_WORDS) -> Iterator[str]:
    for name in _names(text):
        words = dict.fromkeys([*parts_of(name).split(), whole(name)])
        yield from (stem(word) for word in words if len(word) > 1 and word not in dropped)
    yield from other_words(encoded(text))


def _symbols(title: str, said: str) -> dict[str, float]:
    as_code, in_title = set(_names(" ".join(_WRITTEN_AS_CODE.findall(said)))), set(_names(title))
    return {
        name: (name in as_code) * (1 + math.log(count)) + (name in in_title)
        for name, count in Counter(_names(said)).items()
        if name in as_code or name in in_title
    }


def _names(text: str) -> list[str]:
    return names_in(encoded(text))
