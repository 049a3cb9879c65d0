"""What the model is shown of a pull request under review, and that pull request once it is revised."""

from dataclasses import dataclass, replace

from autopr_core.changes.branch import Branch
from autopr_core.changes.diff import fit, sanitise, worth_showing
from autopr_core.github.review import Point
from autopr_core.solving.revision import Review
from autopr_core.text import clip
from autopr_shell.branch import read_files, read_patches
from autopr_shell.credentials import fit_to_show, known_secrets
from autopr_shell.git import Git
from autopr_shell.solving.desk import Desk

_AROUND = 15  # lines on each side of one that a point names
_SHORTEST_POINT = 300


@dataclass(frozen=True)
class Shown:
    points: list[Point]
    commits: str
    diff: str
    code: list[str]


def show_review(desk: Desk, review: Review) -> Shown:
    pull = review.pull
    room, share = desk.room, max(desk.room // len(review.points), _SHORTEST_POINT)
    files = worth_showing(list(pull.files))
    patches = read_patches(desk.draft.git, pull.merge_base, pull.head.sha, files, room)
    diff = fit(sanitise(patches, known_secrets(), room // 3, room // 2), room // 3, room // 2)
    named = list(dict.fromkeys(point.path for point in review.points if point.path))
    code = [desk.show(path, _lines_named(review, path), room // max(len(named), 2)) for path in named]
    points = [
        replace(
            point,
            text=clip(fit_to_show(point.text), share),
            old_code=clip(fit_to_show(point.old_code), share),
        )
        for point in review.points
    ]
    commits = clip("\n\n".join(commit.text.strip() for commit in pull.commits), room // 6)
    return Shown(points, commits, diff, code)


def with_revision(git: Git, pull: Branch, revision: Branch) -> Branch:
    """`revision` is the new work alone, as a branch of one commit."""
    return replace(
        pull,
        head=replace(pull.head, sha=revision.head.sha),
        commits=(*pull.commits, *revision.commits),
        files=read_files(git, pull.merge_base, revision.head.sha),
        issue=revision.issue,
    )


def _lines_named(review: Review, path: str) -> list[tuple[int, int]]:
    spans = (point.lines or (1, 1) for point in review.points if point.path == path)
    return [(max(first - _AROUND, 1), last + _AROUND) for first, last in spans]
