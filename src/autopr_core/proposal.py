"""The proposal: what `generate` hands to `create`, as plain files."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.proposal import BadProposal
from autopr_core.errors.solving import BudgetSpent, Unsure
from autopr_core.github.limits import MAX_BODY, MAX_TITLE
from autopr_core.live_pr.record import digest
from autopr_core.solving.plan import Plan
from autopr_core.solving.policy import MAX_PATCH_BYTES, PATCH_FILE
from autopr_core.stored import from_json
from autopr_core.testing.evidence import Evidence
from autopr_core.text import printable

TITLE_FILE, BODY_FILE, FACTS_FILE = "pr-title.txt", "pr-body.md", "proposal.json"
BACKUP_DIRECTORY = "previous"  # has a numbered subdirectory for each replaced proposal
LARGEST_FILES = {TITLE_FILE: 4_000, BODY_FILE: 1_000_000, FACTS_FILE: 1_000_000, PATCH_FILE: MAX_PATCH_BYTES}
# What an editor, a file browser or an interrupted write of our own leaves behind.
_OURS = "|".join(map(re.escape, LARGEST_FILES))
_LITTER = rf"\.DS_Store|Thumbs\.db|(?:{_OURS})~|\.(?:{_OURS})\.\w+"

Ending = Literal["proposed", "nothing", "failed", "unsure", "out_of_budget"]


@dataclass(frozen=True)
class End:
    branch: str | None
    sha: str

    def __post_init__(self) -> None:
        # Both go into git's arguments, where a ":" or "*" would change what is pushed.
        if self.branch is not None and not re.fullmatch(r"[^\x00-\x20\x7f~^:?*\[\\]+", self.branch):
            raise ValueError("that is not a branch's name")
        if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", self.sha):
            raise ValueError("that is not a commit's hash")


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    prompt: int = 0
    completion: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.calls + other.calls, self.prompt + other.prompt, self.completion + other.completion)

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(self.calls - other.calls, self.prompt - other.prompt, self.completion - other.completion)

    @property
    def total(self) -> int:
        return self.prompt + self.completion


@dataclass(frozen=True)
class IssueFacts:
    number: int | None  # None for one from a file
    title: str


@dataclass(frozen=True)
class Response:
    """What became of one point of a review."""

    source: str
    place: str
    asked: str
    verdict: str  # done, not done, no change needed, or unclear
    note: str


@dataclass(frozen=True)
class Facts:
    """The content of proposal.json."""

    format_version: Literal[1]
    outcome: Ending
    reason: str | None = None  # why there is nothing to open
    stage: str | None = None  # where a run on an issue stopped
    breaking: bool = False
    repository: str | None = None
    base: End | None = None
    base_is_named: bool = False  # by the user, so it beats an open pull request's base
    head: End | None = None
    issue: IssueFacts | None = None  # in place of a head
    responses: tuple[Response, ...] | None = None  # set for a revision, whose `issue` is the pull request
    plan: Plan | None = None
    evidence: Evidence | None = None
    tree: str | None = None  # the one that was tested
    draft: bool = False
    replay: bool = False
    model: str | None = None  # None when the text comes from the commits
    fallback: str | None = None  # why a model that was asked did not write it
    tokens: Usage = field(default_factory=Usage)
    generated: str = ""  # fingerprints of the title and body, by which a person's edits to them show
    blocks: str = ""  # hashes of a branch's generated body, by which a rerun refreshes the unedited blocks
    backup: int | None = None  # after a failed run, the number of the earlier proposal's backup
    timings: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.outcome == "proposed" and not (self.base and (self.head or self.issue)):
            raise ValueError("it names no base or no head")
        if self.head and self.issue:
            raise ValueError("it names both a head and an issue")

    @property
    def is_failure(self) -> bool:
        return self.outcome not in ("proposed", "nothing")


@dataclass(frozen=True)
class Proposal:
    facts: Facts
    title: str = ""
    body: str = ""
    patch: bytes = b""


def outcome_of(problem: Problem) -> Ending:
    return (
        "unsure"
        if isinstance(problem, Unsure)
        else "out_of_budget"
        if isinstance(problem, BudgetSpent)
        else "failed"
    )


def first_stray(names: Iterable[str]) -> str | None:
    allowed = f"{_OURS}|{_LITTER}|{BACKUP_DIRECTORY}"
    return next((name for name in names if not re.fullmatch(allowed, name)), None)


def get_proposal_id(facts: Facts) -> str:
    """Return a hash of the subject and the content that `facts` describe. Edits to the files keep it."""
    parts = [facts.outcome, facts.repository, facts.tree]
    for reference in (facts.base, facts.head):
        if reference:
            parts += [reference.branch, reference.sha]
    if facts.issue:
        parts.append(str(facts.issue.number or facts.issue.title))
    return digest(json.dumps(parts))


def parse_facts(text: str) -> Result[Facts, Problem]:
    return from_json(Facts, text).alt(lambda fault: BadProposal(FACTS_FILE, fault))


def with_text(facts: Facts, title: str, body: str) -> Result[Proposal, Problem]:
    """A person may have edited either file."""
    title = printable(title).strip()
    if not title or "\n" in title or len(title) > MAX_TITLE:
        return Failure(BadProposal(TITLE_FILE, f"it must be one line of 1 to {MAX_TITLE} characters"))
    if len(body) > MAX_BODY:
        return Failure(BadProposal(BODY_FILE, f"it is longer than GitHub's {MAX_BODY:,} characters"))
    return Success(Proposal(facts, title, printable(body)))
