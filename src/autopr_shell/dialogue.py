"""One conversation, which only ever grows, so that a provider's prompt cache applies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from returns.result import Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.model import ModelUnavailable, ReplyTruncated
from autopr_core.model.completion import Completion, find_incompleteness
from autopr_core.model.replies import MAX_REPLY, Lookup, lookups_in
from autopr_core.model.reply_redaction import redact_reply
from autopr_core.text import clip, printable
from autopr_shell.credentials import known_secrets
from autopr_shell.failure import Failed, require
from autopr_shell.model import History, Model, message
from autopr_shell.progress import Progress, Report
from autopr_shell.prompts import render
from autopr_shell.retrying import retrying

ATTEMPTS = 4
_GLIMPSE = 2_000  # characters of a runaway reply, which would crowd out the next try


T = TypeVar("T")
LookUp = Callable[[Sequence[Lookup]], list[tuple[Lookup, str]]]


@dataclass(frozen=True)
class Stage(Generic[T]):
    read: Callable[[str], Result[T, Problem]]
    again: str  # the prompt after a reply that cannot be read
    lookup_rounds: int
    tries: int


@dataclass
class Dialogue:
    model: Model
    report: Report
    history: History = field(default_factory=list)
    discarded_replies: list[str] = field(default_factory=list)  # the texts of unfinished replies

    def start(self, prompt: str, **values: object) -> None:
        self.history = [message("system", render(prompt, **values))]

    def say(self, prompt: str, *, retry_prompt: str = "reply_incomplete", **values: object) -> str:
        """Return a finished reply to `prompt`. An unfinished one is answered with `retry_prompt`."""
        completion = self._request_completion(render(prompt, **values))
        attempt_count = 1
        while problem := find_incompleteness(completion):
            # The model must not see the partial text, or it would continue as if that had been applied.
            self.history.append(message("assistant", "(discarded)"))
            self.discarded_replies.append(completion.text)
            if attempt_count >= problem.max_attempts:
                raise Failed(problem)
            attempt_count += 1
            self._report_retry(problem)
            is_truncated = isinstance(problem, ReplyTruncated)
            retry_text = render(retry_prompt, fault=problem.headline, is_truncated=is_truncated)
            completion = self._request_completion(retry_text)

        said = redact_reply(printable(completion.text), known_secrets())
        if len(said) > MAX_REPLY:
            said = clip(said, _GLIMPSE)
        self.history.append({"role": "assistant", "content": said.strip() or "(nothing)"})
        return completion.text

    def _request_completion(self, text: str) -> Completion:
        self.history.append(message("user", text))
        retry = retrying(
            ModelUnavailable, attempts=ATTEMPTS, deadline=self.model.deadline, before_wait=self._report_retry
        )
        return retry(self.model.complete, self.history)

    def _report_retry(self, problem: Problem) -> None:
        self.report(Progress("model", f"{problem.headline} Asking again."))

    def until_answer(self, reply: str, stage: Stage[T], look_up: LookUp) -> T:
        rounds, tries = stage.lookup_rounds, stage.tries
        while True:
            if rounds and (lookups := lookups_in(reply)):
                rounds -= 1
                reply = self.say("lookup_results", results=look_up(lookups), last=not rounds)
            elif isinstance(answer := stage.read(reply), Success) or not (tries := tries - 1):
                return require(answer)
            else:
                self._report_retry(answer.failure())
                reply = self.say(stage.again, fault=answer.failure().headline)
