"""The model under a run's hard caps, with a transcript; or a transcript in the model's place."""

import json
import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from autopr_core.errors.solving import BadTranscript, BudgetSpent
from autopr_core.model.completion import Completion, FinishReason
from autopr_core.model.providers import Endpoint
from autopr_core.model.reply_redaction import redact_reply
from autopr_core.proposal import Usage
from autopr_core.solving.transcript import Exchange, Transcript, build_exchange, select_resumable
from autopr_core.stored import from_json
from autopr_shell.authoring import endpoint_of, load_client_early
from autopr_shell.credentials import known_secrets
from autopr_shell.failure import Failed, require
from autopr_shell.files import read_text, write_text
from autopr_shell.model import CHARACTERS_PER_TOKEN, History, Model, size_of
from autopr_shell.settings import Settings
from autopr_shell.solving.budget import SharedBudget

_LARGEST_TRANSCRIPT = 50_000_000


def load_transcript(path: Path) -> Transcript:
    parsed = from_json(Transcript, read_text(path, _LARGEST_TRANSCRIPT))
    return require(parsed.alt(lambda fault: BadTranscript(str(path), fault)))


@dataclass(kw_only=True)
class MeteredModel(Model):
    settings: Settings
    transcript: Path
    replies: Iterator[Completion] | None = None  # a replay's
    exchanges: list[Exchange] = field(default_factory=list)
    budget: SharedBudget | None = None
    earlier: list[Exchange] = field(default_factory=list)  # paid for by a run that did not finish
    last_sent: History = field(default_factory=list)

    def complete(self, history: History) -> Completion:
        """A call that would pass a cap is never made."""
        self._check_caps(size_of(history) // CHARACTERS_PER_TOKEN)
        continues = history[: len(self.last_sent)] == self.last_sent and self.last_sent
        sent = list(history[len(self.last_sent) + 1 :] if continues else history)
        if self.earlier and self.earlier[0].answers(sent):
            exchange = self.earlier.pop(0)
            self.usage += exchange.usage
            self.exchanges.append(exchange)
            completion = exchange.completion
        else:
            self.earlier = []
            completion = self._ask(history, sent)
        self.last_sent = list(history)
        return completion

    def _ask(self, history: History, sent: History) -> Completion:
        before = self.usage
        with self.budget.paying_for(self, size_of(history)) if self.budget else nullcontext():
            try:
                completion = super().complete(history)
            except Failed:
                self._check_clock()  # the real cause of a timeout at the deadline
                raise
            redacted = replace(completion, text=redact_reply(completion.text, known_secrets()))
            self.exchanges.append(build_exchange(redacted, sent, self.usage - before))
            transcript = Transcript(1, self.exchanges, self.endpoint.model)
            write_text(self.transcript, json.dumps(asdict(transcript), indent=1))
        return completion

    def _send(self, history: History) -> dict[str, Any]:
        if self.replies is None:
            return super()._send(history)
        if (reply := next(self.replies, None)) is None:
            raise Failed(BadTranscript(str(self.settings.replay), "this run needs more replies than it has"))
        self.usage += Usage(calls=1)
        field_name = "refusal" if reply.finish_reason is FinishReason.REFUSAL else "content"
        return {
            "choices": [{"message": {field_name: reply.text}, "finish_reason": reply.finish_reason}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0},
        }

    def _check_caps(self, tokens: int) -> None:
        self._check_clock()
        if self.usage.calls >= self.settings.max_calls:
            raise Failed(BudgetSpent(f"{self.settings.max_calls} model calls", "AUTOPR_MAX_CALLS"))
        if self.usage.total + tokens > self.settings.max_tokens:
            raise Failed(BudgetSpent(f"{self.settings.max_tokens:,} tokens", "AUTOPR_MAX_TOKENS"))

    def _check_clock(self) -> None:
        if time.monotonic() >= self.deadline:
            raise Failed(BudgetSpent(f"{self.settings.max_seconds:g} seconds", "AUTOPR_MAX_SECONDS"))


def metered_model(
    settings: Settings, transcript: Path, deadline: float, budget: SharedBudget | None, *, resumes: bool
) -> MeteredModel | None:
    if settings.replay:
        recorded = load_transcript(settings.replay)
        nowhere = Endpoint(
            "", f"a replay of {recorded.model.removeprefix('a replay of ')}", None, settings.context_tokens
        )
        replies = (exchange.completion for exchange in recorded.exchanges)
        return MeteredModel(nowhere, deadline, settings=settings, transcript=transcript, replies=replies)
    if not (endpoint := endpoint_of(settings)):
        return None
    load_client_early()
    earlier = _earlier_exchanges(transcript, endpoint.model) if resumes else []
    return MeteredModel(
        endpoint,
        deadline,
        settings.headers,
        settings=settings,
        transcript=transcript,
        budget=budget,
        earlier=earlier,
    )


def _earlier_exchanges(path: Path, model: str) -> list[Exchange]:
    with suppress(Failed):
        if path.exists() and (recorded := load_transcript(path)).model == model:
            return select_resumable(recorded.exchanges)
    return []
