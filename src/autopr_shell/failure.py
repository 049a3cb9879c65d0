"""Carries a core `Problem` from where the shell meets it to the door that shows it."""

from typing import TypeVar

from returns.result import Failure, Result

from autopr_core.errors import Problem
from autopr_core.errors.system import Unexpected
from autopr_shell.credentials import fit_to_show

T = TypeVar("T")


class Failed(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.explain())
        self.problem = problem


def require(result: Result[T, Problem]) -> T:
    if isinstance(result, Failure):
        raise Failed(result.failure())
    return result.unwrap()


def problem_of(error: Exception) -> Problem:
    return error.problem if isinstance(error, Failed) else Unexpected(repr(error))


def explain(problem: Problem) -> str:
    return fit_to_show(problem.explain())
