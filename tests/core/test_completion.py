"""Which responses hold a finished reply."""

import pytest

from autopr_core.model.completion import Completion, FinishReason, read_completion

SPELLINGS = {
    FinishReason.STOP: "stop STOP end_turn eos eos_token stop_sequence COMPLETE FINISH_REASON_UNSPECIFIED",
    FinishReason.LENGTH: "length MAX_TOKENS max_output_tokens model_length model_context_window_exceeded",
    FinishReason.CONTENT_FILTER: "content_filter SAFETY RECITATION PROHIBITED_CONTENT BLOCKLIST SPII",
    FinishReason.REFUSAL: "refusal",
    FinishReason.ERROR: "error abort insufficient_system_resource MALFORMED_FUNCTION_CALL OTHER pause_turn",
}


def read_choice(content="text", message=None, **fields):
    return read_completion({"choices": [{"message": {"content": content, **(message or {})}, **fields}]})


@pytest.mark.parametrize("expected", SPELLINGS)
def test_each_spelling_is_read_from_each_field(expected):
    for spelling in SPELLINGS[expected].split():
        assert read_choice(finish_reason=spelling).finish_reason is expected
        assert read_choice(finish_reason="stop", native_finish_reason=spelling).finish_reason is expected
        assert read_choice(stop_reason=spelling).finish_reason is expected


def test_null_fields_mean_a_finished_reply():
    message = {"refusal": None, "tool_calls": []}
    assert read_choice(message=message, finish_reason=None, stop_reason=128009, error=None) == Completion(
        "text"
    )


def test_a_refusal_replaces_the_content():
    expected = Completion("No.", FinishReason.REFUSAL)
    assert read_choice(message={"refusal": "No."}, finish_reason="stop") == expected
    assert read_choice([{"type": "text", "text": "a"}, {"type": "refusal", "refusal": "No."}]) == expected


def test_an_error_or_a_tool_call_beside_the_text_is_an_error():
    assert read_choice(error={"code": 502}).finish_reason is FinishReason.ERROR
    assert read_choice(message={"tool_calls": [{"id": "1"}]}).finish_reason is FinishReason.ERROR


def test_reasoning_parts_are_not_text():
    parts = [{"type": "reasoning", "text": "draft"}, {"type": "text", "text": "answer"}]
    assert read_choice(parts).text == "answer"


@pytest.mark.parametrize("fields", [{}, {"message": None}])
def test_a_filtered_reply_may_have_no_message(fields):
    response = {"choices": [{"finish_reason": "content_filter", **fields}]}
    assert read_completion(response) == Completion("", FinishReason.CONTENT_FILTER)
