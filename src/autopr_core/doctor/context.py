"""Finds out whether a model's context holds our prompts, with one prompt of a known length."""

from itertools import cycle, islice

from autopr_core.doctor.findings import Finding, failed, passed, skipped

_USUAL_PROBE = 9_000  # more than the contexts that local servers start with: 2,048, 4,096 and 8,192
_LARGEST_PROBE = 20_000  # about the most that we send under default settings
_SMALLEST_CONTEXT = 1_024  # that AUTOPR_CONTEXT_TOKENS takes
# Common words, so that a tokenizer makes one token of each, and never less.
_WORDS = ("time", "year", "work", "life", "home", "part", "case", "week", "hand", "room", "line")


def probe_size(context_tokens: int | None) -> int:
    """In tokens. It leaves room for the instructions and the reply."""
    return min(context_tokens * 7 // 8, _LARGEST_PROBE) if context_tokens else _USUAL_PROBE


def filler(tokens: int) -> str:
    return " ".join(islice(cycle(_WORDS), tokens))


def judge_reply(sent: int, counted: int | None, *, recalled: bool) -> Finding:
    """`counted` is the server's own figure. `recalled`: the reply holds the code from the prompt's start."""
    if counted and counted < sent:
        return failed(f"The server silently cut a prompt of {sent:,} tokens to {counted:,}.", _fix(counted))
    if counted or recalled:
        return passed(f"A prompt of {sent:,} tokens arrived whole.")
    return skipped(
        "The server counts no tokens and the model did not repeat the prompt's start, so it may be cut.",
        "Look up the context's size, and set AUTOPR_CONTEXT_TOKENS to it.",
    )


def judge_refusal(sent: int) -> Finding:
    return failed(f"The server refused a prompt of {sent:,} tokens, though it took a short one.", _fix(None))


def _fix(size: int | None) -> str:
    known = f"={size}" if size and size >= _SMALLEST_CONTEXT else " to its real size"
    return (
        "Give the model a larger context (OLLAMA_CONTEXT_LENGTH, or -c for llama-server), "
        f"or set AUTOPR_CONTEXT_TOKENS{known} so that autopr sends less."
    )
