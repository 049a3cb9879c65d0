"""Pushes a person's own branch for them, when that is surely what they want. In Actions it only checks."""

from functools import partial

from autopr_core.commits.history import Commit
from autopr_core.errors.git import BranchDiverged, BranchRewritten, DefaultBranchPush, NotOnRemote
from autopr_core.errors.system import Declined
from autopr_core.github.pulls import Pull, check_target, settle_base
from autopr_core.github.repository import Route
from autopr_shell.branch import read_commits
from autopr_shell.failure import Failed, require
from autopr_shell.git import Git
from autopr_shell.github import pulls
from autopr_shell.github.api import route_of
from autopr_shell.github.event import current_event
from autopr_shell.github.remote import Remote
from autopr_shell.progress import Progress, Report
from autopr_shell.publishing.hook_push import HookPush, should_run_hooks
from autopr_shell.publishing.placement import Order, Placement, Skipped
from autopr_shell.publishing.wording import vetted_text


def place_branch(order: Order) -> Placement | Skipped:
    git, facts = order.git, order.proposal.facts
    route = route_of(git, facts.head.branch if facts.head else None)
    branch, sha = require(check_target(facts, route, order.trusted))
    if order.settings.dry_run:
        return Skipped(f"Dry run: would open or update {order.proposal.title!r} from {branch}.")

    remote = Remote.source(git, route)
    tip = remote.tip(branch)
    if tip != sha and (order.trusted or (tip and _is_ahead(remote, branch, tip, sha))):
        return Skipped(f"{branch} is no longer at {sha[:7]}, the commit that was described.")
    pull = pulls.find_pull(route, branch, facts.base.branch if facts.base else None)
    base = require(settle_base(facts, route, _wanted_base(order, route, pull)))
    if not pull and (closed := pulls.find_closed_pull(route, branch, sha)):
        return Skipped(f"No new work since {closed.url} was closed.")

    text = vetted_text(order, route, [], partial(_commits, git, route, base, branch, sha))
    if tip != sha:
        _check_push(git, route, branch, sha, base)
        if not order.confirm(
            f"Push {branch} to {route.source.name} and propose it to {route.target.name}:{base}?"
        ):
            raise Failed(Declined())
        push(git, route, branch, sha, base, order.report)
        pull = pull and pulls.find_pull(route, branch, base)  # a person may have edited it meanwhile
    return Placement(route, branch, sha, base, pull, text)


def push(git: Git, route: Route, branch: str, sha: str, base: str, report: Report) -> None:
    report(Progress("create", f"Pushing {branch} to {route.source.name}"))
    compare_url = route.compare_url(base, branch)
    if should_run_hooks(git):
        HookPush(git, route, branch, sha, report).run(compare_url)
    else:
        Remote.source(git, route).push(branch, sha, compare_url)


def _commits(git: Git, route: Route, base: str, branch: str, sha: str) -> list[Commit]:
    if not (base_tip := Remote.target(git, route).obtain(base)):
        raise Failed(NotOnRemote(base, route.target.name))
    Remote.source(git, route).fetch(branch, sha)
    return read_commits(git, base_tip, sha)


def _wanted_base(order: Order, route: Route, pull: Pull | None) -> str:
    facts, settings = order.proposal.facts, order.settings
    described = facts.base.branch if facts.base else None
    named = described if facts.base_is_named and not order.trusted else settings.named_base
    if wanted := named or (pull.base if pull else None) or settings.base or current_event().default_branch:
        return wanted
    # git's answer costs no API request, and is enough when it agrees with the proposal.
    agrees = described and described == Remote.target(order.git, route).default_branch()
    return described if described and agrees else pulls.default_branch(route.target)


def _is_ahead(remote: Remote, branch: str, tip: str, sha: str) -> bool:
    """Whether the remote has gone on from `sha`. False if it is only behind, so that a plain push will do."""
    remote.fetch(branch, tip)
    if remote.git.contains(sha, tip):
        return False
    if remote.git.contains(tip, sha):
        return True
    raise Failed(BranchDiverged(branch))


def _check_push(git: Git, route: Route, branch: str, sha: str, base: str) -> None:
    local = git.commit(f"refs/heads/{branch}") or "HEAD"
    if not git.contains(local, sha):  # an amend may have taken a secret out
        raise Failed(BranchRewritten(branch))
    target = Remote.target(git, route)
    if route.source == route.target and branch == target.default_branch():
        raise Failed(DefaultBranchPush(branch))
    if not target.tip(base):
        raise Failed(NotOnRemote(base, route.target.name))
