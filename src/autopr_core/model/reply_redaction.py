"""Redacts a model's own reply, for the transcript and for the conversation that continues from it."""

import re
from collections.abc import Sequence

from returns.pipeline import is_successful

from autopr_core.model.markers import find_block_spans
from autopr_core.model.replies import object_in
from autopr_core.secrets import redact, redact_credentials

_FENCE_LINE = re.compile(r"^[ \t]*+(?:```|~~~)", re.MULTILINE)
_ANSWER_KEYS = (("title", "description"), ("summary", "kind", "confidence"))


def redact_reply(reply: str, known_secrets: Sequence[str]) -> str:
    """Apply `redact` to `reply`, except that file text loses only what a patch may not contain.

    The model saw no real password, so one in its edits is a dummy, which a replay must write again.
    """
    parts = []
    position = 0
    for start, end in _find_file_text(reply):
        if start >= position:
            parts.append(redact(reply[position:start], known_secrets))
            parts.append(redact_credentials(reply[start:end], known_secrets))
            position = end
    parts.append(redact(reply[position:], known_secrets))
    return "".join(parts)


def _find_file_text(reply: str) -> list[tuple[int, int]]:
    """Return the sorted spans of the edit blocks in `reply`, or else of its fenced file."""
    if block_spans := find_block_spans(reply):
        return sorted(block_spans.items())
    fence_starts = [fence.start() for fence in _FENCE_LINE.finditer(reply)]
    if not fence_starts or any(is_successful(object_in(reply, *keys)) for keys in _ANSWER_KEYS):
        return []
    return [(fence_starts[0], fence_starts[-1])]
