"""Adds the signals up, and describes the files that come first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autopr_core.locate.excerpts import Excerpt, best_excerpts
from autopr_core.locate.reasons import reasons
from autopr_core.locate.related import related_tests
from autopr_core.locate.scoring import Scores, ranked
from autopr_core.locate.survey import Survey
from autopr_core.locate.weights import WEIGHTS


@dataclass(frozen=True)
class Located:
    path: str
    score: float
    why: str
    excerpts: tuple[Excerpt, ...]
    tests: tuple[str, ...]


def rank(survey: Survey, top: int) -> Scores:
    return ranked(survey.documents, survey.signals, WEIGHTS, top)


def describe(survey: Survey, leaders: Scores, texts: Mapping[str, str]) -> Sequence[Located]:
    whys, tests = reasons(survey, leaders), related_tests(survey, leaders)
    excerpts = {path: best_excerpts(texts[path], survey.query, survey.weights) for path in leaders}
    return [
        Located(path, round(leaders[path], 3), whys[path], excerpts[path], tests[path]) for path in leaders
    ]
