import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.describe.conversation import read_answer
from autopr_core.describe.description import Answer
from autopr_core.model.failures import was_cut
from autopr_core.model.providers import choose_endpoint
from autopr_core.model.replies import Lookup, lookups_in
from autopr_core.retry import retry_after

GOOD = '{"title": "T", "description": "D"}'
KEYS = {f"{name.upper()}_API_KEY": f"{name}'s" for name in ("openai", "anthropic", "openrouter")}


@pytest.mark.parametrize(
    "reply",
    [
        f"Here is {{the}} answer: [{GOOD}] Hope it helps :}}",
        f"{GOOD}\n\nAgain: {GOOD}",
        f'Shape: {{"title": "...", "description": "..."}}\n{GOOD}',
        f'<thinking>{{"title": "cut</thinking>\n{GOOD}',
        '{"Title": "T", "Description": "D", "notes": {"a": [1,],},}',
    ],
)
def test_forgiven_replies(reply):
    assert read_answer(reply).unwrap() == Answer("T", "D")


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{GOOD}",
        '{"title": "T"}',
        '{"title": "string", "description": "string"}',
        f'{{"draft": {GOOD}, "title": "Real", "description": "cut of',
        '{"title": 7, "description": "D"}',
        '{"title": "T", "description": null}',
        '{"title": "T", "description": "a "quoted" word"}',
        '{"a":' * 50_000,
    ],
    ids=lambda reply: reply[:30],
)
def test_unusable_replies(reply):
    assert read_answer(reply).value_or(None) is None


@given(st.text(st.characters(codec="utf-8", exclude_characters="\b\f")))
def test_any_answer_survives_its_wrapping(words):
    text = json.dumps({"title": f"T{words}", "description": f"D{words}"})
    reply = f"<think>{GOOD}</think>```json\n{text}\n```"
    assert read_answer(reply).unwrap() == Answer(f"T{words}", f"D{words}")


def test_lookups_count_only_outside_thinking_and_answers():
    reply = '<think>\nLOOKUP get_diff a\n</think>\n{"description": "\nLOOKUP get_diff b\n"}'
    assert lookups_in(f"{reply}\n- `LOOKUP get_diff c d`") == [Lookup("get_diff", "c d")]


@pytest.mark.parametrize(
    ("provider", "url", "host", "key"),
    [
        ("OpenAI", None, "api.openai.com", "openai's"),
        ("anthropic", None, "api.anthropic.com", "anthropic's"),
        ("openrouter", None, "openrouter.ai", "openrouter's"),
        ("ollama", None, "127.0.0.1:11434", None),
        (None, "https://api.anthropic.com/v1/", "api.anthropic.com", "anthropic's"),
        ("openai", "https://api.openai.com.example.com/v1", "api.openai.com.example.com", None),
    ],
)
def test_a_providers_key_goes_to_its_own_address_only(provider, url, host, key):
    endpoint = choose_endpoint(provider, url, "m", None, KEYS).unwrap()
    assert (endpoint.host, endpoint.key) == (host, key)


def test_a_whole_prompt_that_happens_to_fill_a_context_is_not_taken_for_a_cut_one():
    assert (was_cut(16_400, 4_096), was_cut(40_000, 4_096), was_cut(40_000, 4_000)) == (False, True, False)


def test_a_key_alone_is_not_consent():
    assert choose_endpoint(None, None, "m", "key", KEYS).unwrap() is None


@pytest.mark.parametrize(
    ("provider", "named"),
    [("opnai", "one of openai"), ("openai", "OPENAI_API_KEY"), ("ollama", "AUTOPR_MODEL")],
)
def test_an_incomplete_choice_is_named(provider, named):
    assert named in choose_endpoint(provider, None, None, None, {}).failure().explain()


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "3", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Thu, 01 Jan 1970 00:02:00 GMT"}, 20),
        ({"x-ratelimit-remaining": "0", "x-ratelimit-reset": "130"}, 30),
        ({"x-ratelimit-remaining": "9", "x-ratelimit-reset": "130", "retry-after": "nan"}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers, now=100) == seconds
