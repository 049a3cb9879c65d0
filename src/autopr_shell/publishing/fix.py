"""Puts a fix on a branch of our own, as one commit."""

import re

from autopr_core.commits.references import Reference
from autopr_core.errors.git import BranchDiverged, NotOnRemote
from autopr_core.errors.solving import BaseNotPublished
from autopr_core.errors.system import Declined
from autopr_core.github.pulls import check_issue
from autopr_core.github.repository import Route
from autopr_core.live_pr.record import Grade
from autopr_core.solving.commits import PLAIN_PUSH, branch_names, is_ours
from autopr_core.solving.grading import explain_kept_fix, grade_proposal, may_replace, read_published_grade
from autopr_core.solving.report import patch_warnings
from autopr_shell.failure import Failed, require
from autopr_shell.github import pulls
from autopr_shell.github.api import route_of
from autopr_shell.github.forks import fork
from autopr_shell.github.remote import Remote
from autopr_shell.progress import Progress
from autopr_shell.publishing.commit import Committer
from autopr_shell.publishing.patch import judge
from autopr_shell.publishing.placement import Order, Placement, Skipped
from autopr_shell.publishing.wording import vetted_text
from autopr_shell.staging import staging


def place_fix(order: Order) -> Placement | Skipped:
    route, proposal, trusted = route_of(order.git), order.proposal, order.trusted
    issue, parent = require(check_issue(proposal.facts, route, trusted))
    if order.settings.dry_run:
        return Skipped(f"Dry run: would push the patch and open or update {proposal.title!r}.")

    known = trusted and trusted.default_branch
    default, may_push = (known, True) if known else pulls.default_branch_and_access(route.target)
    base, base_tip = _base_holding(order, route, parent, default)
    with staging(order.git, keep_objects=True) as git:
        patched = judge(order, git, parent, base_tip, base_tip)
        text = vetted_text(order, route, [Reference("", issue.number)] if issue.number else [], list)
        must_fork = route.source == route.target and not (may_push or trusted)
        forking = f"You cannot push to {route.target.name}. Fork it, push this patch and propose it to"
        if not order.confirm(f"{forking if must_fork else PLAIN_PUSH} {route.target.name}:{base}?"):
            raise Failed(Declined())
        route = fork(git, route, order.report) if must_fork else route

        names = branch_names(issue.number, issue.title)
        grade = grade_proposal(proposal.facts, patched.tree)
        chosen = _own_branch(Remote.source(git, route), route, names, base, base_tip, patched.tree, grade)
        if isinstance(chosen, Skipped):
            return chosen
        branch, tip = chosen
        if branch != names[0] and (other := pulls.find_pull(route, names[0], base)):
            note = (
                f"#{other.number} holds other work, so it is kept. `autopr revise {other.number}` changes it."
            )
            order.report(Progress("create", note, warning=True))
        closed = pulls.find_closed_pull(route, branch, patched.tree)
        if closed and not pulls.find_pull(route, branch, base):
            return Skipped(
                f"This very change was proposed in {closed.url}, which is closed.\nReopen that one."
            )
        words = f"{text.title}\n\nCloses #{issue.number}" if issue.number else text.title
        committer = Committer(order, git, patched, words, sealed=True)
        commit = tip if tip and committer.made(tip) else committer.push(route, branch, base, tip)
    warnings = patch_warnings(proposal.facts, patched.tree, (file.path for file in patched.files))
    pull = pulls.find_pull(route, branch, base) if tip else None  # GitHub closes one whose branch is gone
    return Placement(route, branch, patched.tree, base, pull, text, commit, warnings, grade)


def _base_holding(order: Order, route: Route, parent: str, default: str) -> tuple[str, str]:
    """The branch to go into, and its tip. It must hold `parent`, or a push would publish more."""
    facts, remote = order.proposal.facts, Remote.target(order.git, route)
    solved_on = facts.base.branch if facts.base and not order.trusted else None
    named = (solved_on if facts.base_is_named else None) or order.settings.base
    choices = [named] if named else [default, *filter(None, [solved_on])]
    for branch in choices:
        if tip := remote.obtain(branch):
            if order.git.commit(parent) and order.git.contains(tip, parent):
                return branch, tip
        elif branch == choices[0]:
            raise Failed(NotOnRemote(branch, route.target.name))
    raise Failed(BaseNotPublished(parent[:7], choices[0]))


def _own_branch(
    remote: Remote, route: Route, names: list[str], base: str, base_tip: str, tree: str, grade: Grade
) -> tuple[str, str | None] | Skipped:
    """The first name that is free, or whose every commit is ours to replace with `tree`, and its tip.

    A fix that is better than `grade` is never replaced. If it has an open pull request, the result
    is `Skipped`, since a second pull request would be a worse duplicate.
    """
    unproposed = None  # the first replaceable branch with no open pull request; a later one may have one
    for name in names:
        if not (tip := remote.obtain(name)):
            return unproposed or (name, None)
        log = remote.git.run("rev-list", "--encoding=UTF-8", "--format=%T%x00%B%x00", tip, f"^{base_tip}")
        if not all(is_ours(message, tree) for tree, message in re.findall(r"\n(\w+)\0([^\0]*)\0", log)):
            continue
        pull = pulls.find_pull(route, name, base)
        if pull and pull.base != base:
            continue  # a new commit would bring one base's history into the other
        published_tree = remote.git.run("rev-parse", f"{tip}^{{tree}}").strip()
        published_grade = read_published_grade(pull, published_tree)
        is_replaceable = may_replace(grade, published_grade) or remote.git.contains(base_tip, tip)
        if published_tree == tree or (pull and is_replaceable):
            return name, tip
        if pull:
            return Skipped(explain_kept_fix(pull, published_grade))
        if is_replaceable and not unproposed:
            unproposed = name, tip
    if unproposed:
        return unproposed
    raise Failed(BranchDiverged(names[-1]))
