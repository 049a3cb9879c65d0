"""Reads what `gh api --include` printed, and decides what a refusal means."""

import json
import re
from dataclasses import dataclass
from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.github import GitHubRefused, GitHubUnavailable, NotLoggedIn
from autopr_core.retry import retry_after
from autopr_core.text import one_line, shorten, unix_lines

_SECONDARY_LIMIT_WAIT = 60.0  # GitHub asks for at least a minute when it names no time


@dataclass(frozen=True)
class Reply:
    data: Any
    has_next_page: bool = False


def read_reply(request: str, stdout: str, stderr: str, now: float) -> Result[Reply, Problem]:
    head, _, body = unix_lines(stdout).partition("\n\n")
    if not (status_line := re.match(r"HTTP/\S+ (\d{3})", head)):
        if "gh auth login" in stderr or "GH_TOKEN" in stderr:
            return Failure(NotLoggedIn("gh has no token for this host."))
        return Failure(GitHubUnavailable(request, one_line(stderr)))
    status = int(status_line[1])
    headers = {name.lower(): value for name, value in re.findall(r"(?m)^([\w-]+): (.*)$", head)}
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        data = None
    if status < 300 and data is None and status != 204:
        return Failure(GitHubUnavailable(request, "the reply was not JSON"))
    if status < 300:
        return Success(Reply(data, 'rel="next"' in headers.get("link", "")))

    detail, wait = _detail(data) or f"HTTP {status}", retry_after(headers, now)
    if status == 429 or (status == 403 and (wait is not None or "rate limit" in detail.lower())):
        wait = _SECONDARY_LIMIT_WAIT if wait is None else wait
        return Failure(GitHubUnavailable(request, detail, wait, is_rate_limit=True))
    if status >= 500:
        return Failure(GitHubUnavailable(request, detail, wait))
    return Failure(NotLoggedIn(detail) if status == 401 else GitHubRefused(request, status, detail))


def _detail(data: object) -> str:
    if not isinstance(data, dict):
        return ""
    errors = data["errors"] if isinstance(data.get("errors"), list) else []
    messages = [error.get("message", error) if isinstance(error, dict) else error for error in errors]
    return shorten(one_line(": ".join(map(str, [data.get("message", ""), *messages]))), 500)
