"""`revise` for a pull request as a caller names it: a number, owner/repo#N or a URL."""

from pathlib import Path

from autopr_core.errors.revising import NotAPull
from autopr_core.text import shorten
from autopr_shell.caller import Caller
from autopr_shell.failure import Failed
from autopr_shell.flows.named_issue import Solved, open_job, run_and_select
from autopr_shell.flows.revise import Call, starting_point
from autopr_shell.github.api import route_of
from autopr_shell.github.pulls import default_branch
from autopr_shell.github.remote import Remote
from autopr_shell.subjects import issue_key, issue_name, repository_of_issue


def revise_pull(caller: Caller, name: str, instruction: str, out: Path | None = None) -> Solved:
    if not (named := issue_name(name)):
        raise Failed(NotAPull(shorten(name, 200)))
    git = repository_of_issue(name, caller.directory, caller.report)
    route = route_of(git)
    default = default_branch(route.target)
    issue, review = starting_point(git, route, Call(named.number, default, instruction), caller.report)
    # The work tree may be the pull request's own, which must not choose the commands that run.
    trusted = Remote.target(git, route).obtain(default)
    key = issue_key(name, caller.directory)
    with open_job(caller, git, issue, key, out, settings_at=trusted, review=review) as job:
        return run_and_select(caller, job)
