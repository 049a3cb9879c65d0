"""The one model client: plain chat completions, under one deadline."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from ssl import SSLContext
from typing import Any

from autopr_core.errors import Problem
from autopr_core.errors.model import ModelUnavailable, PromptTooLong
from autopr_core.model.completion import (
    Completion,
    FinishReason,
    find_incompleteness,
    get_error,
    read_completion,
)
from autopr_core.model.failures import classify, was_cut
from autopr_core.model.providers import PRESETS, Endpoint
from autopr_core.proposal import Usage
from autopr_core.retry import retry_after
from autopr_core.secrets import redact_known
from autopr_shell.credentials import fit_to_show, known_secrets
from autopr_shell.failure import Failed
from autopr_shell.interrupts import POLL, pause

History = list[dict[str, str]]
CHARACTERS_PER_TOKEN = 4  # for a server that reports no usage
CALL_TIMEOUT = 900.0  # so that one silent server cannot use up a whole run
_PLAIN = {"Accept", "Authorization", "Content-Type", "User-Agent"}


def message(role: str, text: str) -> dict[str, str]:
    return {"role": role, "content": fit_to_show(text)}


def size_of(history: History) -> int:
    return sum(len(each["content"]) for each in history)


@cache
def _tls() -> SSLContext:
    """Loading the certificates costs more than all the rest of a call."""
    import httpx2

    return httpx2.create_ssl_context()


@dataclass
class Model:
    endpoint: Endpoint
    deadline: float  # on the monotonic clock
    headers: Sequence[str] = field(default=(), repr=False)
    usage: Usage = field(default_factory=Usage)

    def chat(self, history: History) -> str:
        """Return the text of one finished reply."""
        completion = self.complete(history)
        if problem := find_incompleteness(completion):
            raise Failed(problem)
        return completion.text

    def complete(self, history: History) -> Completion:
        """One attempt, whose reply may be unfinished; the caller decides about another."""
        response = self._send(history)
        try:
            completion = read_completion(response)
            usage = response.get("usage") or {}
            prompt_tokens = int(usage.get("prompt_tokens", size_of(history) // CHARACTERS_PER_TOKEN))
            reply_tokens = int(usage.get("completion_tokens", len(completion.text) // CHARACTERS_PER_TOKEN))
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise Failed(self._classify_error(get_error(response) or response)) from error
        self.usage += Usage(0, prompt_tokens, reply_tokens)
        if completion.finish_reason is FinishReason.ERROR:
            if reported_error := get_error(response):
                raise Failed(self._classify_error(reported_error))
            raise Failed(ModelUnavailable(f"{self.endpoint.host} broke off its reply with an error."))
        if was_cut(size_of(history), prompt_tokens):
            raise Failed(PromptTooLong())
        text = redact_known(completion.text, known_secrets())  # no more than that: it may be code
        return replace(completion, text=text)

    def _classify_error(self, error: object) -> Problem:
        """OpenRouter reports an upstream's failure inside a 200."""
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) else 502
        return classify(self.endpoint.host, status, error, None, known_secrets())

    def _send(self, history: History) -> dict[str, Any]:
        import openai

        self.usage += Usage(calls=1)
        try:
            text = asyncio.run(self._post_in_time(history))
            return dict(json.loads(text))
        except openai.APIStatusError as error:
            wait = retry_after(error.response.headers, time.time())
            problem = classify(self.endpoint.host, error.status_code, error.body, wait, known_secrets())
            raise Failed(problem) from None
        except (TimeoutError, openai.APITimeoutError):
            raise Failed(ModelUnavailable(f"{self.endpoint.host} timed out.")) from None
        except openai.APIConnectionError:
            raise Failed(ModelUnavailable(f"the connection to {self.endpoint.host} failed.")) from None
        except (ValueError, TypeError):
            raise Failed(
                ModelUnavailable(f"{self.endpoint.host} did not reply with a JSON object.")
            ) from None

    async def _post_in_time(self, history: History) -> str:
        """The client's own timeout restarts with every byte, so it cannot hold a deadline."""
        seconds = min(self.deadline - time.monotonic(), CALL_TIMEOUT)
        posting = asyncio.create_task(asyncio.wait_for(self._post(history), seconds))
        while not posting.done():
            pause()
            await asyncio.wait([posting], timeout=POLL)
        return posting.result()

    async def _post(self, history: History) -> str:
        import openai

        client = openai.AsyncOpenAI(
            base_url=self.endpoint.url,
            api_key=self.endpoint.key or "none",  # left empty, the client would send OPENAI_API_KEY
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(verify=_tls()),
        )
        # The client makes headers of OPENAI_* variables, which are for OpenAI alone.
        ambient = (
            set() if self.endpoint.url == PRESETS["openai"].url else set(client.default_headers) - _PLAIN
        )
        headers: dict[str, str | openai.Omit] = dict.fromkeys(ambient, openai.omit)
        headers["Authorization"] = f"Bearer {client.api_key}"
        headers |= {name: value.strip() for name, value in (header.split(":", 1) for header in self.headers)}
        async with client:
            body = {"model": self.endpoint.model, "messages": history}
            return await client.post(
                "/chat/completions", body=body, cast_to=str, options={"headers": headers}
            )
