"""A run's prompts and replies, and when a recorded reply still answers a prompt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from autopr_core.model.completion import Completion, FinishReason
from autopr_core.proposal import Usage
from autopr_core.secrets import REDACTED

Messages = list[dict[str, str]]

# What differs between two runs of the same tests: durations and memory addresses.
_NOISE = re.compile(r"\b\d+\.\d+ ?m?s\b(?: \(\d+:\d\d:\d\d\))?|\b0x[0-9a-f]{8,}\b")


@dataclass(frozen=True)
class Exchange:
    reply: str
    sent: Messages = field(default_factory=list)  # what the call added to its conversation
    usage: Usage = field(default_factory=Usage)
    finish_reason: FinishReason = FinishReason.STOP
    discarded_reply: str = ""  # an unfinished reply's text; `reply` is then empty, so no reader can use it

    @property
    def completion(self) -> Completion:
        return Completion(self.reply or self.discarded_reply, self.finish_reason)

    def answers(self, sent: Messages) -> bool:
        if REDACTED in self.reply:  # it may not be what the model wrote
            return False
        is_follow_up = len(sent) == len(self.sent) == 1
        if is_follow_up:
            return _NOISE.sub("", sent[0]["content"]) == _NOISE.sub("", self.sent[0].get("content", ""))
        return sent == self.sent


@dataclass(frozen=True)
class Transcript:
    format_version: Literal[1]
    exchanges: list[Exchange]
    model: str = "unknown"


def build_exchange(completion: Completion, sent: Messages, usage: Usage) -> Exchange:
    if completion.finish_reason is FinishReason.STOP:
        return Exchange(completion.text, sent, usage)
    return Exchange("", sent, usage, completion.finish_reason, discarded_reply=completion.text)


def select_resumable(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Drop the unfinished replies that ended a run, since repeating them would end the next one too."""
    resumable = list(exchanges)
    while resumable and resumable[-1].finish_reason is not FinishReason.STOP:
        resumable.pop()
    return resumable
