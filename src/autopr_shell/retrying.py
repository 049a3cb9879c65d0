"""The one retry policy: back off, obey Retry-After, and never wait past the deadline."""

import time
from collections.abc import Callable

from tenacity import RetryCallState, Retrying, retry_if_exception

from autopr_core.errors import Problem
from autopr_core.retry import backoff
from autopr_shell.failure import Failed
from autopr_shell.interrupts import pause


def retrying(
    kinds: type[Problem] | tuple[type[Problem], ...],
    *,
    attempts: int,
    deadline: float,
    before_wait: Callable[[Problem], None] = lambda _: None,
) -> Retrying:
    """`deadline` is on the monotonic clock."""

    def wait(state: RetryCallState) -> float:
        return max(getattr(_problem(state), "retry_after", None) or 0, backoff(state.attempt_number))

    return Retrying(
        retry=retry_if_exception(
            lambda error: isinstance(error, Failed) and isinstance(error.problem, kinds)
        ),
        wait=wait,
        sleep=pause,
        stop=lambda state: state.attempt_number >= attempts or time.monotonic() + wait(state) >= deadline,
        before_sleep=lambda state: before_wait(_problem(state)),
        reraise=True,
    )


def _problem(state: RetryCallState) -> Problem:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, Failed)
    return error.problem
