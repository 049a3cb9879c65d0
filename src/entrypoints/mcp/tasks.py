"""What each tool does, in its worker. The heavy flows are imported where they are used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autopr_core.github.issues import Issue
from autopr_core.locate.ranking import Located
from autopr_core.proposal import Facts, Proposal
from autopr_core.text import printable
from autopr_shell.caller import Caller
from autopr_shell.flows.locate import locate, map_repository
from autopr_shell.index.snapshot import open_snapshot
from autopr_shell.progress import Progress
from autopr_shell.subjects import issue_key, named_repository, read_issue, repository_of_issue
from entrypoints.mcp.arguments import checked_issue, checked_repository


@dataclass(frozen=True, kw_only=True)
class Result:
    warnings: Sequence[str] = ()  # few clients show progress to their model


@dataclass(frozen=True)
class Map(Result):
    commit: str
    map: str


@dataclass(frozen=True)
class Ranking(Result):
    commit: str
    files: Sequence[Located]


@dataclass(frozen=True)
class Proposed(Result):
    title: str
    body: str
    patch: str
    facts: Facts
    proposal_folder: str


def fetch_issue(caller: Caller, issue: str) -> Issue:
    return read_issue(checked_issue(issue, caller.directory), caller.directory)


def draw_map(caller: Caller, repository: str | None, rev: str, tokens: int) -> Map:
    name = checked_repository(repository, caller.directory) if repository else "."
    snapshot = open_snapshot(named_repository(name, caller.directory, caller.report), rev, caller.report)
    return Map(snapshot.commit, map_repository(snapshot, tokens))


def rank_files(caller: Caller, issue: str, rev: str, top: int) -> Ranking:
    name = checked_issue(issue, caller.directory)
    read = read_issue(name, caller.directory)
    snapshot = open_snapshot(repository_of_issue(name, caller.directory, caller.report), rev, caller.report)
    return Ranking(snapshot.commit, locate(snapshot, read, top))


def describe(caller: Caller, base: str | None, head: str | None, use_model: bool) -> Proposed:
    from autopr_shell.flows.named_branch import describe_branch

    caller = replace(caller, flags={"base": base})
    return _proposed(*describe_branch(caller, head, None, use_model=use_model, use_new_directory=True))


def set_up_question(caller: Caller, issue: str, base: str | None) -> str | None:
    """What `solve` is going to ask. The protocol has no way to ask once a call is under way."""
    from autopr_shell.flows.named_issue import open_job

    name = checked_issue(issue, caller.directory)
    caller = replace(caller, flags={"base": base})
    git = repository_of_issue(name, caller.directory, caller.report)
    if git.directory == caller.home and not caller.settings(None).base:
        return None
    read, key = read_issue(name, caller.directory), issue_key(name, caller.directory)
    with open_job(caller, git, read, key, None) as job:
        return job.set_up_question and printable(job.set_up_question)


def solve(caller: Caller, issue: str, base: str | None, agreed_to: str | None) -> Proposed:
    """`agreed_to` is the very question, so a command that has changed since is not run."""
    from autopr_shell.flows.named_issue import solve_issue

    def ask(question: str) -> bool:
        if not (agreed := printable(question) == agreed_to):
            notice = "The set-up command was not run, since the user has not agreed to it. The question was:"
            caller.report(Progress("test", f"{notice}\n{question}", warning=True))
        return agreed

    solved = solve_issue(
        replace(caller, flags={"base": base}, ask=ask), checked_issue(issue, caller.directory)
    )
    return _proposed(solved.proposal, solved.folder)


def diff(caller: Caller, issue: str) -> Proposed:
    from autopr_shell.flows.saved import last_fix

    return _proposed(*last_fix(caller, checked_issue(issue, caller.directory)))


def _proposed(proposal: Proposal, folder: Path) -> Proposed:
    patch = proposal.patch.decode(errors="replace")
    return Proposed(proposal.title, proposal.body, patch, proposal.facts, str(folder.resolve()))
