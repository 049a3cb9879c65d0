"""What `create` works with, and where a proposal's commit has ended up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autopr_core.github.events import Event
from autopr_core.github.pulls import Pull
from autopr_core.github.repository import Route
from autopr_core.live_pr.record import Grade
from autopr_core.live_pr.refresh import Text
from autopr_core.proposal import Proposal
from autopr_shell.git import Git
from autopr_shell.progress import Report
from autopr_shell.settings import Settings


@dataclass(frozen=True)
class Order:
    git: Git
    settings: Settings
    root: Path  # where the repository's templates are read from
    proposal: Proposal
    report: Report
    trusted: Event | None = None  # in Actions: the proposal must be for this event
    confirm: Callable[[str], bool] = lambda _: True
    as_written: bool = False  # a person vouches for the title and the body


@dataclass(frozen=True)
class Placement:
    route: Route
    branch: str
    sha: str  # what was described: the commit, or for a fix the tree, which outlasts its commit
    base: str
    pull: Pull | None  # the open one, as read after any push
    text: Text  # cleaned
    commit: str | None = None  # the one made of a patch
    warnings: Sequence[str] = ()
    grade: Grade | None = None  # of a patch


@dataclass(frozen=True)
class Skipped:
    reason: str
