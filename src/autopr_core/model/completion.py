"""Reads a chat completion's text, and whether the model finished it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from autopr_core.errors.model import IncompleteReply, ReplyFiltered, ReplyRefused, ReplyTruncated
from autopr_core.secrets import redact
from autopr_core.text import one_line, shorten


class FinishReason(StrEnum):
    """The values are stored in transcripts."""

    STOP = "stop"
    LENGTH = "length"
    CONTENT_FILTER = "content_filter"
    REFUSAL = "refusal"
    ERROR = "error"


# Providers and gateways spell these in many ways. A value that matches none is a normal end.
_SPELLINGS = {
    FinishReason.REFUSAL: re.compile(r"refus"),
    FinishReason.CONTENT_FILTER: re.compile(
        r"filter|safety|recitation|block|prohibited|spii|guardrail|sensitive|moderat|toxic|language"
    ),
    FinishReason.LENGTH: re.compile(r"length|max.?(?:\w{1,10}_)?token|limit|context|truncat|incomplete"),
    FinishReason.ERROR: re.compile(
        r"error|fail|abort|cancel|interrupt|time.?out|insufficient|malformed|unexpected|repetition|pause|other"
    ),
}
_REASON_FIELDS = ("finish_reason", "native_finish_reason", "stop_reason", "done_reason")
_TEXT_PART_TYPES = (None, "text", "output_text")  # other parts hold reasoning
_LONGEST_REFUSAL = 300


@dataclass(frozen=True)
class Completion:
    """Unless `finish_reason` is STOP, `text` is part of a reply or a refusal, and must not be acted on."""

    text: str
    finish_reason: FinishReason = FinishReason.STOP


def read_completion(response: Mapping[str, Any]) -> Completion:
    """Raise LookupError, TypeError or AttributeError if `response` is not a chat completion."""
    choice = response["choices"][0]
    finish_reason = _read_finish_reason(choice, response)
    if finish_reason is not FinishReason.STOP and not choice.get("message"):  # a filter may omit it
        return Completion("", finish_reason)
    message = choice["message"]
    content = message.get("content") or ""
    parts = [{"text": content}] if isinstance(content, str) else content
    refusals = [part["refusal"] for part in (message, *parts) if part.get("refusal")]
    if refusals:
        return Completion(str(refusals[0]), FinishReason.REFUSAL)

    text = "".join(part.get("text", "") for part in parts if part.get("type") in _TEXT_PART_TYPES)
    # No tools are offered, so a tool call is a part of the reply that would be lost.
    has_lost_part = message.get("tool_calls") or message.get("function_call") or get_error(response)
    if finish_reason is FinishReason.STOP and has_lost_part:
        finish_reason = FinishReason.ERROR
    if finish_reason is FinishReason.REFUSAL:
        text = ""  # what the model wrote until then is not its reason
    return Completion(text, finish_reason)


def get_error(response: Mapping[str, Any]) -> object:
    """Return the error that a gateway reports inside a 200 response, or None."""
    choices = response.get("choices")
    if isinstance(choices, list) and choices and isinstance(choices[0], dict) and choices[0].get("error"):
        return choices[0]["error"]
    return response.get("error") or None


def find_incompleteness(completion: Completion) -> IncompleteReply | None:
    """Return why `completion` cannot be used, or None if the model finished it."""
    match completion.finish_reason:
        case FinishReason.STOP:
            return None
        case FinishReason.CONTENT_FILTER:
            return ReplyFiltered()
        case FinishReason.REFUSAL:
            reason = shorten(one_line(redact(completion.text)), _LONGEST_REFUSAL)
            return ReplyRefused(reason or "it gave no reason.")
        case _:
            return ReplyTruncated()


def _read_finish_reason(choice: Mapping[str, Any], response: Mapping[str, Any]) -> FinishReason:
    values = [holder.get(name) for holder in (choice, response) for name in _REASON_FIELDS]
    for value in values:
        for finish_reason, spelling in _SPELLINGS.items():
            if isinstance(value, str) and spelling.search(value.lower()):
                return finish_reason
    return FinishReason.STOP
