"""Decides what it means when git fails to reach a remote, or to push to it."""

import re

from autopr_core.errors import Problem
from autopr_core.errors.git import BranchBlocked, GitFailed, GitTimedOut, PushRefused
from autopr_core.errors.github import GitHubRefused, GitHubUnavailable
from autopr_core.text import shorten

_PASSING = re.compile(
    r"(?i)(returned error:|HTTP) (5\d\d|429)|rate limit|empty reply|connection reset|too slow|early EOF"
    r"|transfer closed|unexpected disconnect|bad line length|protocol error|not valid: is this a git"
)
_SETTINGS = {
    r"refusing to allow .* workflow": "Give the token the Workflows permission, or merge the base into it",
    r"GH013|rule violation": "Allow it under Settings > Rules > Rulesets",
    r"GH006|protected branch": "Allow it under Settings > Branches",
    r"(returned error:|HTTP) 403|[Pp]ermission to .* denied": (
        "Give the token `contents: write` (Settings > Actions > General > Workflow permissions)"
    ),
    r"remote rejected": "Allow it under Settings > Rules, or ask whoever keeps the server's hooks",
}


def is_authentication_failure(output: str) -> bool:
    return "could not read Username" in output or "Authentication failed" in output


def transport_problem(problem: Problem) -> Problem:
    """A fault that may pass becomes one that is tried again."""
    if isinstance(problem, GitFailed) and _PASSING.search(problem.output) and "403" not in problem.output:
        return GitHubUnavailable(f"git {problem.command}", shorten(problem.output, 500))
    if isinstance(problem, GitTimedOut):
        return GitHubUnavailable(f"git {problem.command}", f"no reply within {problem.seconds:g} s")
    return problem


def push_problem(problem: Problem, branch: str, compare_url: str) -> Problem:
    output = problem.headline if isinstance(problem, GitFailed | GitHubRefused) else ""
    if blocker := re.search(r"'refs/heads/(\S{1,500})' exists; cannot create", output):
        return BranchBlocked(branch, blocker[1], compare_url)
    setting = next((fix for sign, fix in _SETTINGS.items() if re.search(sign, output)), None)
    return PushRefused(branch, shorten(output, 700), setting, compare_url) if setting else problem
