"""Branch to proposal. Reads from git, and from GitHub if it may; writes only the proposal."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autopr_core.changes.branch import Branch
from autopr_core.changes.no_commits import explain_no_commits
from autopr_core.describe.body import write_body
from autopr_core.describe.description import describe
from autopr_core.github.events import Event
from autopr_core.github.repository import Route, find_route
from autopr_core.live_pr.refresh import Text, fingerprint
from autopr_core.proposal import End, Facts, Proposal
from autopr_core.secrets import redact
from autopr_core.text import count, printable
from autopr_core.user_edits import merge_text_edits, serialize_blocks
from autopr_shell.authoring import Authorship, consult_model, endpoint_of, load_client_early
from autopr_shell.branch import read_branch
from autopr_shell.credentials import known_secrets
from autopr_shell.edited_proposals import find_edited_description
from autopr_shell.failure import Failed, require
from autopr_shell.git import Git
from autopr_shell.progress import Progress, Report
from autopr_shell.proposal_writer import save_failure, save_proposal
from autopr_shell.settings import Settings
from autopr_shell.span import Span
from autopr_shell.templates import find_template, named_template
from autopr_shell.uncommitted import has_uncommitted

FALLBACK_NOTICE = "The model gave no usable answer, so this text was written from the commits."
_EDITS_KEPT = "Kept your edits to the title and body. To discard them, delete the edited file in {0}."


@dataclass(frozen=True)
class Request:
    out: Path
    event: Event
    find_span: Callable[[], Span | None]
    route: Route | None = None  # None keeps the flow off GitHub
    use_model: bool = True
    reuse_answer: bool = False
    edit_directories: Sequence[Path] = ()  # searched in order for edits to an earlier description


def generate(git: Git, settings: Settings, request: Request, report: Report) -> Proposal:
    try:
        proposal = _propose(git, settings, request, report)
        edited = find_edited_description(git, request.edit_directories, proposal.facts)
        are_edits_merged = False
        if edited:
            edited_proposal, directory = edited
            proposal = require(merge_text_edits(edited_proposal, proposal))
            are_edits_merged = directory.resolve() == request.out.resolve()
            report(Progress("save", _EDITS_KEPT.format(request.out)))
    except Failed as failed:
        save_failure(request.out, failed.problem, report)
        raise
    save_proposal(request.out, proposal, report, are_edits_merged=are_edits_merged)
    return proposal


def _propose(git: Git, settings: Settings, request: Request, report: Report) -> Proposal:
    started = time.monotonic()
    if endpoint := endpoint_of(settings) if request.use_model else None:
        load_client_early()
    template = named_template(git.directory, settings)
    if request.event.ignored_because or not (span := request.find_span()):
        return _nothing(request.event.ignored_because or "The branch has moved on since this push.")

    branch = read_branch(git, span.base, span.head)
    if not branch.commits:
        return _nothing(explain_no_commits(branch, has_uncommitted=has_uncommitted(git, branch.head)))
    if not branch.files:
        return _nothing(f"The commits on {branch.head} leave every file as it was.")
    size = f"{count(len(branch.commits), 'commit')}, {count(len(branch.files), 'file')}"
    report(Progress("read", f"{branch.head} into {branch.base}: {size}"))

    author = consult_model(git, branch, settings, endpoint, report, reuse=request.reuse_answer)
    description = describe(branch, author.answer, author.habit)
    if template is None:
        template = find_template(git.directory, description, request.route)
    notice = FALLBACK_NOTICE if author.fallback else ""
    body = require(write_body(description, template, test_command=settings.test_command, notice=notice))

    facts = _facts(git, settings, branch, author, description.breaking, time.monotonic() - started)
    title = redact(description.title, known_secrets())
    body = redact(body, known_secrets())
    generated = " ".join(fingerprint(Text(title, body)))
    return Proposal(replace(facts, generated=generated, blocks=serialize_blocks(body)), title, body)


def _nothing(reason: str) -> Proposal:
    return Proposal(Facts(format_version=1, outcome="nothing", reason=printable(reason)))


def _facts(
    git: Git, settings: Settings, branch: Branch, author: Authorship, breaking: bool, seconds: float
) -> Facts:
    route = find_route(git.remotes(), os.environ.get("GITHUB_REPOSITORY"), None).value_or(None)
    return Facts(
        format_version=1,
        outcome="proposed",
        breaking=breaking,
        repository=route.target.name if route else None,
        base=End(branch=branch.base.branch, sha=branch.base.sha),
        base_is_named=bool(settings.named_base),
        head=End(branch=branch.head.branch, sha=branch.head.sha),
        model=author.model,
        fallback=author.fallback,
        tokens=author.usage,
        timings={"model": round(author.seconds, 3), "total": round(seconds, 3)},
    )
