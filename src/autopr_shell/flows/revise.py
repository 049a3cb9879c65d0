"""Where `solve` starts for a pull request: at its head, with its review for a task."""

from dataclasses import dataclass

from autopr_core.changes.branch import Revision
from autopr_core.errors.git import NotOnRemote
from autopr_core.errors.revising import HeadMoved, NothingToRevise
from autopr_core.github.issues import Issue
from autopr_core.github.repository import Route
from autopr_core.github.review import Point
from autopr_core.solving.revision import Review
from autopr_core.text import count
from autopr_shell.branch import read_branch
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.github.api import GitHub
from autopr_shell.github.remote import Remote
from autopr_shell.github.review import comment_filter, read_background, read_points, revisable_pull
from autopr_shell.progress import Progress, Report


@dataclass(frozen=True)
class Call:
    number: int
    default_branch: str
    instruction: str
    cutoff: str | None = None  # in Actions, the time of the comment that started the run


def starting_point(git: Git, route: Route, call: Call, report: Report) -> tuple[Issue, Review]:
    github, remote = GitHub(route.target), Remote.target(git, route)
    pull = revisable_pull(github, call.number, call.default_branch)
    counts = comment_filter(github, call.cutoff)
    instruction = Point("instruction", call.instruction) if call.instruction.strip() else None
    if not (points := read_points(github, pull, instruction, counts, report)):
        raise Failed(NothingToRevise(pull.number))
    report(Progress("read", f"#{pull.number} has {count(len(points), 'point')} to address"))

    if remote.obtain(pull.branch) != pull.sha:
        raise Failed(HeadMoved(pull.branch, pull.sha[:7]))
    if not (base := remote.obtain(pull.base)):
        raise Failed(NotOnRemote(pull.base, route.target.name))
    branch = read_branch(git, Revision(base, pull.base), Revision(pull.sha, pull.branch))
    return read_background(github, pull, counts, call.cutoff, report), Review(branch, points)
