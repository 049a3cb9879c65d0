"""Reads what `act --json` prints."""

import json
import re
from dataclasses import dataclass

_OUR_STEP = "run"  # its id in action.yml


@dataclass(frozen=True)
class LogLine:
    whole: str
    brief: str | None = None  # for a job's result, and for autopr's own messages


def read_log_line(line: str) -> LogLine:
    """Text comes from `msg` alone, the one field in which act masks secrets."""
    try:
        entry = json.loads(line)
        message, job = entry["msg"].rstrip(), entry.get("jobID", "act")
    except (ValueError, TypeError, KeyError):
        return LogLine(line.rstrip())
    whole = f"[{job}] {message}"
    if result := entry.get("jobResult"):
        return LogLine(whole, f"Job {job}: {result}")
    if entry.get("stepID", [])[1:] != [_OUR_STEP]:
        return LogLine(whole)
    if entry.get("raw_output"):
        return LogLine(whole, message)
    warning = re.match(r"\W*::warning title=autopr::(.*)", message)
    return LogLine(whole, f"warning: {warning[1].replace('%25', '%')}" if warning else None)
