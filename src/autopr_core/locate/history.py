"""What past commits say: where changes like this one went, and which files change together."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from autopr_core.locate.documents import Change
from autopr_core.locate.scoring import Scores, best, bm25, scaled, summed

_MOST_SIMILAR = 300


class History:
    """Commits are known by their age: 0 is the newest."""

    def __init__(self, changes: Sequence[Change], paths: Collection[str]) -> None:
        self.changes = changes
        today = _present_paths({path for change in changes for path in change.paths}, paths)
        self.touched = [[today[path] for path in change.paths if path in today] for change in changes]
        self.ages: dict[str, list[int]] = defaultdict(list)
        for age, touched in enumerate(self.touched):
            for path in touched:
                self.ages[path].append(age)

    def similar_changes(self, terms: Sequence[Sequence[str]], weights: Mapping[str, float]) -> Scores:
        """The share of a file's commits that resemble the issue. `terms` are those of each message."""
        mean = sum(len(change.words) for change in self.changes) / max(len(terms), 1) or 1
        likeness = {
            age: bm25(terms[age], len(change.words) / mean, weights)
            for age, change in enumerate(self.changes)
            if self.touched[age]
        }
        shares = [len(touched) ** -0.5 if touched else 0 for touched in self.touched]
        votes = summed(
            (path, likeness[age] ** 3 * shares[age])
            for age in best(likeness, _MOST_SIMILAR)
            for path in self.touched[age]
        )
        churn = {path: sum(map(shares.__getitem__, self.ages[path])) for path in votes}
        return scaled({path: vote / (3 + churn[path]) for path, vote in votes.items()}, 0.5)

    def recency(self) -> Scores:
        return {path: 1 / math.log(3 + ages[0]) for path, ages in self.ages.items()}

    def companions(self, path: str) -> Scores:
        """How much of this file's past each other file shared, from 0 to 1. Small commits count most."""
        commits = [self.touched[age] for age in self.ages.get(path, ())]
        shared = summed((other, 1 / len(touched)) for touched in commits for other in touched)
        own = shared.pop(path, 0)
        return {other: share / (own + 1) for other, share in shared.items()}


def _present_paths(past: Collection[str], present: Collection[str]) -> dict[str, str]:
    """Follows a moved file by its name, since having git detect renames would read every blob."""
    by_name = defaultdict(list)
    for path in present:
        by_name[path.rpartition("/")[2]].append(path)
    moved = {path: found[0] for path in past if len(found := by_name[path.rpartition("/")[2]]) == 1}
    return moved | {path: path for path in present}
