"""Waits for a turn to write to GitHub. The last hour's writes are kept, since a limit outlasts a run."""

import time
from dataclasses import dataclass
from typing import Literal

from autopr_core.loops.pacing import HOUR, PER_HOUR, wait_before
from autopr_shell.files import cache_dir
from autopr_shell.interrupts import pause
from autopr_shell.loops.journal import load, save
from autopr_shell.progress import Progress, Report

_WORTH_SAYING = 5.0


@dataclass(frozen=True)
class _Writes:
    format_version: Literal[1]
    times: list[float]


def take_turn(writes: int, report: Report, per_hour: int = PER_HOUR) -> None:
    path = cache_dir() / "github-writes.json"
    earlier = (load(_Writes, path) or _Writes(1, [])).times
    wait_for_github(wait_before(writes, earlier, time.time(), per_hour), report)
    now = time.time()
    save(path, _Writes(1, [moment for moment in earlier if now - HOUR < moment <= now] + [now] * writes))


def wait_for_github(seconds: float, report: Report) -> None:
    if seconds > _WORTH_SAYING:
        report(Progress("create", f"Waiting {seconds:.0f} s for GitHub's rate limit.", warning=True))
    pause(seconds)
