"""How long to wait before asking a server again."""

from collections.abc import Mapping
from contextlib import suppress


def backoff(attempt: int) -> float:
    return min(0.5 * 2.0 ** (attempt - 1), 8.0)


def retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """The wait in seconds that a reply asks for. Header names are lower case."""
    from email.utils import mktime_tz, parsedate_tz  # slow to load, and needed only after a refusal

    if (milliseconds := _number(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    if (seconds := _number(headers.get("retry-after", ""))) is not None:
        return seconds
    with suppress(ValueError, OverflowError):  # a date that no calendar has
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - now, 0)
    if headers.get("x-ratelimit-remaining") == "0" and (
        reset := _number(headers.get("x-ratelimit-reset", ""))
    ):
        return max(reset - now, 0)
    return None


def _number(text: str) -> float | None:
    return float(text) if len(text) < 30 and text.replace(".", "", 1).isdecimal() else None
