"""Keeps writes within GitHub's secondary rate limits."""

from collections.abc import Sequence

GAP = 1.0  # GitHub asks for a second between writes
PER_MINUTE = 80
PER_HOUR = 500
HOUR = 3_600.0


def wait_before(writes: int, earlier: Sequence[float], now: float, per_hour: int = PER_HOUR) -> float:
    """`earlier` holds the time of each write so far, oldest first."""
    windows = [(GAP, writes), (60.0, PER_MINUTE), (HOUR, max(per_hour, writes))]
    # The write that must have left the window, for these to fit in it.
    waits = [
        min(earlier[writes - most - 1], now) + seconds - now
        for seconds, most in windows
        if len(earlier) + writes > most
    ]
    return max([0.0, *waits])
