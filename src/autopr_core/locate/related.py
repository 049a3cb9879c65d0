"""Finds the tests that belong to a file: by name, by shared commits, and by the names that they use."""

import re
from collections import Counter
from collections.abc import Iterable

from autopr_core.locate.documents import subject_of
from autopr_core.locate.scoring import best
from autopr_core.locate.survey import Survey
from autopr_core.locate.words import parts_of, stem, whole

_MOST_TESTS = 3
_MATCHING_TESTS = 20
_ENOUGH = 0.1
_JOINT = re.compile(r"[^_]_[^_]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")


def related_tests(survey: Survey, paths: Iterable[str]) -> dict[str, tuple[str, ...]]:
    likeness = {p: survey.signals["text"].get(p, 0) for p, d in survey.documents.items() if d.role == "test"}
    namesakes: dict[str, list[str]] = {}
    for test in likeness:
        namesakes.setdefault(_subject(test), []).append(test)

    # Compound names that one file alone defines, as the index spells them.
    owners = {
        whole(name): found[0]
        for name, found in survey.definers.items()
        if len(found) == 1 and _JOINT.search(name)
    }
    uses = {
        test: Counter(map(owners.get, set(survey.documents[test].words.split())))
        for test in best(likeness, _MATCHING_TESTS)
    }

    def tests_of(path: str) -> tuple[str, ...]:
        if survey.documents[path].role != "source":
            return ()
        ties = {test: share for test, share in survey.history.companions(path).items() if test in likeness}
        for test in (found := namesakes.get(_subject(path), [])):
            ties[test] = ties.get(test, 0) + (1 + len(_folders(test) & _folders(path))) / len(found) / 2
        for test, used in uses.items():
            ties[test] = ties.get(test, 0) + _ENOUGH * min(used[path], 2)
        scores = {test: tie * (0.1 + likeness[test]) ** 2 for test, tie in ties.items() if tie >= _ENOUGH}
        return tuple(best(scores, _MOST_TESTS))

    return {path: tests_of(path) for path in paths}


def _subject(path: str) -> str:
    words = parts_of(subject_of(path)).replace("-", " ").split()
    return "".join(stem(word) for word in words if not re.fullmatch("tests?|spec|unittest", word))


def _folders(path: str) -> set[str]:
    return set(path.split("/")[:-1])
