"""Sorts an endpoint's refusals into those that stop the run, those worth a retry, and overflows."""

import re
from collections.abc import Iterable

from autopr_core.errors import Problem
from autopr_core.errors.model import (
    KeyRefused,
    ModelUnavailable,
    PromptTooLong,
    QuotaExhausted,
    RequestRefused,
)
from autopr_core.secrets import redact
from autopr_core.text import one_line, shorten

_QUOTA = re.compile(
    r"insufficient.(quota|credits)|credit.balance|(usage|spend).limit|billing.(hard|not)", re.I
)
_BAD_KEY = re.compile(r"(invalid|incorrect).(x.)?api.key|api.key.(not.valid|invalid)", re.I)
_OVERFLOW = re.compile(
    r"context.(length|size|window)|(prompt|input|request)( is)?.too.(long|large)"
    r"|tokens.limit.reached|too many tokens",
    re.IGNORECASE,
)


def classify(
    host: str, status: int, body: object, retry_after: float | None, known_secrets: Iterable[str] = ()
) -> Problem:
    error = body.get("error", body) if isinstance(body, dict) else body
    message = error.get("message", error) if isinstance(error, dict) else error
    reason = redact(one_line(str(message or "no reason given")), known_secrets)
    detail = f"HTTP {status}, {shorten(reason, 300)}"
    everything = str(body)
    if status == 402 or _QUOTA.search(everything):
        return QuotaExhausted(host, detail)
    if status in (401, 403) or _BAD_KEY.search(everything):
        return KeyRefused(host, detail)
    if status == 413 or _OVERFLOW.search(everything):
        return PromptTooLong()
    if status in (408, 409, 429) or status >= 500:
        return ModelUnavailable(detail, retry_after)
    return RequestRefused(host, detail)


def was_cut(prompt_characters: int, prompt_tokens: int) -> bool:
    """Ollama cuts a long prompt silently. The sign is a count that just fills a context, yet is low."""
    fills_context = any(0 <= (1 << power) - prompt_tokens <= 1 for power in range(9, 19))
    return fills_context and prompt_characters > prompt_tokens * 5  # a whole prompt has about 4 a token
