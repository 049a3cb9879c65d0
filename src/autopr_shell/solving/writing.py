"""Describes a fix as the branch flow would describe a branch, and adds what the harness recorded."""

from dataclasses import dataclass, replace
from functools import partial

from returns.pipeline import is_successful

from autopr_core.changes.branch import Branch
from autopr_core.commits.history import Commit
from autopr_core.describe.body import write_body
from autopr_core.describe.description import describe
from autopr_core.errors.model import ModelRefusal
from autopr_core.errors.solving import BudgetSpent, NoFix
from autopr_core.github.issues import Issue
from autopr_core.live_pr.refresh import Text, fingerprint
from autopr_core.proposal import Proposal
from autopr_core.secrets import redact
from autopr_core.solving.report import above, as_branch, below, doubts, fix_words
from autopr_core.solving.revision import revision_words
from autopr_shell.authoring import Authorship, ask_model
from autopr_shell.branch import read_files
from autopr_shell.credentials import known_secrets
from autopr_shell.failure import Failed, require
from autopr_shell.progress import Progress
from autopr_shell.solving.draft import Draft
from autopr_shell.solving.repair import Fix
from autopr_shell.solving.revising import with_revision
from autopr_shell.solving.run import Run
from autopr_shell.staging import apply_patch, patch_between
from autopr_shell.templates import find_template

FALLBACK_NOTICE = "The model gave no usable description, so this text was written from its plan."


@dataclass(frozen=True)
class Change:
    draft: Draft
    tree: str
    patch: bytes
    branch: Branch  # what the description is written from


def build_change(run: Run, issue: Issue, draft: Draft) -> Change:
    """A revision is described together with the pull request that it revises."""
    pull = run.request.review.pull if run.request.review else None
    assert run.plan
    git = draft.git
    tree = draft.tree()
    if not (patch := patch_between(git, draft.base, tree)):
        raise Failed(NoFix("its edits cancel out."))
    if apply_patch(git, draft.base, patch) != tree:
        raise Failed(NoFix("the patch does not give the files that were tested."))

    words = revision_words(issue.title, run.plan.summary) if pull else fix_words(issue, run.plan)
    branch = as_branch(issue, run.request.base, Commit(tree, words), read_files(git, draft.base, tree))
    branch = with_revision(git, pull, branch) if pull else branch
    return Change(draft, tree, patch, branch)


def ask_for_description(run: Run, change: Change) -> Authorship:
    assert run.model
    recoverable = (ModelRefusal, BudgetSpent)
    return ask_model(
        change.draft.git, change.branch, run.settings, run.model, run.report, or_else=recoverable
    )


def write_up(run: Run, change: Change, fix: Fix, template: str | None, author: Authorship) -> Proposal:
    assert run.model and run.plan
    settings = run.settings
    request = run.request
    pull = request.review.pull if request.review else None
    description = describe(change.branch, author.answer, author.habit)
    try:
        template = template or find_template(request.root, description, request.route)
    except Failed as failed:  # a visitor cannot ask for the owner's default, and the fix is paid for by now
        run.report(
            Progress("describe", f"Using the built-in template. {failed.problem.headline}", warning=True)
        )

    warnings = doubts(fix.evidence, fix.cut_short.headline if fix.cut_short else None)
    top = above(warnings, replayed=bool(settings.replay))
    end = below(
        run.plan, fix.evidence, run.model.endpoint.model, run.model.usage, run.seconds, is_revision=bool(pull)
    )
    notice = FALLBACK_NOTICE if author.fallback else ""
    write = partial(
        write_body, description, test_command=settings.test_command, notice=notice, reserve=len(top + end)
    )
    if not is_successful(middle := write(template)):
        run.report(Progress("describe", "Using the built-in template, as yours is too long.", warning=True))
        middle = write(None)
    text = Text(*(redact(part, known_secrets()) for part in (description.title, top + require(middle) + end)))

    facts = replace(
        run.facts("proposed", changed=change.draft.edits),
        breaking=description.breaking,
        draft=bool(warnings),
        evidence=fix.evidence,
        tree=change.tree,
        fallback=author.fallback,
        generated=" ".join(fingerprint(text)),
    )
    return Proposal(facts, text.title, text.body, change.patch)
