"""Shows little of act's log while all goes well, and all of it otherwise."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from autopr_core.github.act_log import read_log_line
from autopr_shell.failure import Failed
from autopr_shell.progress import Progress, Report

_LAST_WORDS = 5.0  # seconds; a process that outlives act may hold the pipe open


@contextmanager
def followed_log(report: Report, *, whole: bool) -> Iterator[int]:
    """Gives the descriptor that act is to write to."""
    reading, writing = os.pipe()
    kept: list[str] = []

    def follow() -> None:
        with os.fdopen(reading, encoding="utf-8", errors="replace") as pipe:
            for line in map(read_log_line, pipe):
                kept.append(line.whole)
                if text := line.whole if whole else line.brief:
                    report(Progress("act", text))

    reader = threading.Thread(target=follow, daemon=True)
    reader.start()
    try:
        try:
            yield writing
        finally:
            os.close(writing)
            reader.join(_LAST_WORDS)
    except Failed:
        if kept and not whole:
            report(Progress("act", "\n".join(["The whole log:", *kept])))
        raise
