"""Settles which two commits a pull request compares."""

import os
from dataclasses import dataclass

from autopr_core.changes.branch import Refs, Revision
from autopr_core.errors.actions import UnsupportedEvent
from autopr_core.errors.git import ShallowClone, UnknownBase, UnknownRevision
from autopr_core.github.events import Event
from autopr_core.github.repository import Route
from autopr_shell.branch import is_shallow, read_refs, resolve
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.github.pulls import default_branch, find_pull
from autopr_shell.github.remote import Remote
from autopr_shell.settings import Settings


@dataclass(frozen=True)
class Span:
    base: Revision
    head: Revision


def refs_of(git: Git) -> Refs:
    return read_refs(git, git.remotes().preferred(os.environ.get("GITHUB_REPOSITORY")))


def checked_out_span(
    git: Git, settings: Settings, event: Event, route: Route | None, head_name: str | None
) -> Span:
    """For the command line, which describes a branch of this clone."""
    if is_shallow(git):
        raise Failed(ShallowClone())
    refs = refs_of(git)
    head = resolve(git, refs, head_name or "HEAD")
    if not (head_name or head.branch) and event.branch:
        # A pull_request run checks out a trial merge, which is not the branch's own commit.
        head = Revision(event.sha if event.name == "pull_request" and event.sha else head.sha, event.branch)
    name = _base_name(settings, event, route, refs, head)
    known = refs.find(name, prefer_remote=True)
    branch = (known.branch if known else None) or name
    # Against a stale copy of the base, other people's commits would pass for this branch's.
    if route and (tip := Remote.target(git, route).obtain(branch)):
        return Span(Revision(tip, branch), head)
    return Span(resolve(git, refs, name, prefer_remote=True), head)


def event_span(git: Git, settings: Settings, event: Event, route: Route | None) -> Span | None:
    """For the action, whose checkout is the default branch. None if the pushed commit is gone already."""
    if not event.branch:
        raise Failed(UnsupportedEvent(event.name))
    refs = refs_of(git)
    head = _obtain(git, refs, route, event.branch, event.sha)
    base = head and _obtain(git, refs, route, _base_name(settings, event, route, refs, head), None)
    return Span(base, head) if base and head else None


def event_base(git: Git, settings: Settings, event: Event, route: Route | None) -> Revision:
    """For an issue in Actions: the checkout, unless the settings name another base."""
    named = settings.base and _obtain(git, refs_of(git), route, settings.base, None)
    return named or Revision(git.run("rev-parse", "HEAD").strip(), event.default_branch)


def _obtain(git: Git, refs: Refs, route: Route | None, branch: str, sha: str | None) -> Revision | None:
    known = refs.find(branch, prefer_remote=True)
    if known and known.sha == (sha or known.sha) and not is_shallow(git):
        return known
    remote = route and Remote.target(git, route)
    tip = remote and remote.tip(branch)
    if sha and tip != sha:
        return None
    if not (remote and tip):
        raise Failed(UnknownRevision(branch))
    remote.fetch(branch, tip)
    return Revision(tip, branch)


def _base_name(settings: Settings, event: Event, route: Route | None, refs: Refs, head: Revision) -> str:
    """GitHub is asked only where there is a `route` to it."""
    if settings.named_base:
        return settings.named_base
    if route and head.branch and (pull := find_pull(route, head.branch, settings.base)):
        return pull.base
    if name := settings.base or event.default_branch:
        return name
    if name := default_branch(route.target) if route else refs.default_branch(head.branch):
        return name
    raise Failed(UnknownBase())
