"""Keeps one check's failure from stopping the others."""

from collections.abc import Callable

from autopr_core.doctor.findings import Finding, from_problem
from autopr_core.errors import Problem
from autopr_shell.failure import problem_of


def attempt(check: Callable[[], Finding], inconclusive: tuple[type[Problem], ...] = ()) -> Finding:
    """`inconclusive` are the problems that say nothing about what is being checked."""
    try:
        return check()
    except Exception as error:
        problem = problem_of(error)
        return from_problem(problem, "skipped" if isinstance(problem, inconclusive) else "failed")
