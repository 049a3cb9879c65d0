"""What the model-free ranking knows about one issue."""

from collections.abc import Sequence
from functools import cached_property

from autopr_core.github.issues import Issue
from autopr_core.locate.ranking import Located, describe, rank
from autopr_core.solving.views import Range
from autopr_shell.flows.locate import map_repository, survey_issue
from autopr_shell.index.snapshot import Snapshot
from autopr_shell.index.tree import read_texts

_LEADERS = 10
_MAP_TOKENS = 400


class Finder:
    def __init__(self, snapshot: Snapshot, issue: Issue) -> None:
        self._snapshot, self._survey = snapshot, survey_issue(snapshot, issue)
        self.leaders = self._describe(list(rank(self._survey, _LEADERS)))

    @cached_property
    def map(self) -> str:
        return map_repository(self._snapshot, _MAP_TOKENS)

    def likely_lines(self, path: str) -> list[Range]:
        return [(excerpt.start, excerpt.end) for file in self._describe([path]) for excerpt in file.excerpts]

    def related_tests(self, paths: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(test for file in self._describe(paths) for test in file.tests))

    def _describe(self, paths: Sequence[str]) -> Sequence[Located]:
        known = {path: self._survey.documents[path] for path in paths if path in self._survey.documents}
        return describe(
            self._survey, dict.fromkeys(known, 0.0), read_texts(self._snapshot.git, list(known.values()))
        )
