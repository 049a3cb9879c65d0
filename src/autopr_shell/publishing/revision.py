"""Puts a revision on top of a pull request's head, and only if that is still where it was."""

from autopr_core.errors.git import NotOnRemote
from autopr_core.errors.revising import HeadMoved
from autopr_core.errors.system import Declined
from autopr_core.github.pulls import check_issue, read_pull
from autopr_core.solving.grading import grade_proposal
from autopr_core.solving.report import patch_warnings
from autopr_core.solving.revision import revision_words
from autopr_shell.branch import read_commits
from autopr_shell.failure import Failed, require
from autopr_shell.github.api import GitHub, route_of
from autopr_shell.github.pulls import default_branch
from autopr_shell.github.remote import Remote
from autopr_shell.github.review import revisable_pull
from autopr_shell.publishing.commit import Committer
from autopr_shell.publishing.patch import judge
from autopr_shell.publishing.placement import Order, Placement, Skipped
from autopr_shell.publishing.wording import vetted_text
from autopr_shell.staging import staging, touched


def place_revision(order: Order) -> Placement | Skipped:
    route, facts = route_of(order.git).direct, order.proposal.facts
    subject, parent = require(check_issue(facts, route, order.trusted))
    if order.settings.dry_run:
        return Skipped(f"Dry run: would push the patch to #{subject.number}.")

    github, remote = GitHub(route.target), Remote.target(order.git, route)
    default = (order.trusted and order.trusted.default_branch) or default_branch(route.target)
    pull = revisable_pull(github, subject.number or 0, default)  # the branch is never the proposal's word
    tips = {name: remote.obtain(name) for name in dict.fromkeys((pull.branch, pull.base, default))}
    if not ((tip := tips[pull.branch]) and (base_tip := tips[pull.base]) and (policy := tips[default])):
        raise Failed(NotOnRemote(next(name for name in tips if not tips[name]), route.target.name))
    moved = HeadMoved(pull.branch, parent[:7])
    if parent not in (tip, order.git.commit(f"{tip}^")):
        raise Failed(moved)

    with staging(order.git, keep_objects=True) as git:
        patched = judge(order, git, parent, base_tip, policy)
        text = vetted_text(order, route, [], lambda: read_commits(git, base_tip, parent))
        words = revision_words(subject.title, facts.plan.summary if facts.plan else "")
        committer = Committer(order, git, patched, words, sealed=False)
        if tip == parent:
            if not order.confirm(f"Push this patch to {pull.branch}, the branch of #{pull.number}?"):
                raise Failed(Declined())
            try:
                tip = committer.push(route, pull.branch, pull.base, parent)
            except Failed as failed:
                raise failed if remote.tip(pull.branch) == parent else Failed(moved) from None
            pull = github.request("GET", f"/pulls/{pull.number}", read=read_pull)  # it may have been edited
        elif not committer.made(tip):
            raise Failed(moved)
        whole = touched(git, git.ask("merge-base", base_tip, parent) or parent, patched.tree)
    warnings = patch_warnings(facts, patched.tree, (file.path for file in whole))
    grade = grade_proposal(facts, patched.tree)
    return Placement(route, pull.branch, tip, pull.base, pull, text, tip, warnings, grade)
