"""Tells a pre-push hook's refusal from git's own errors, which share its output and exit code."""

import json
import re
from collections.abc import Iterable

from autopr_core.errors import Problem
from autopr_core.errors.git import GitFailed, HookRefused
from autopr_core.errors.github import NotLoggedIn
from autopr_core.github.transport import is_authentication_failure, transport_problem
from autopr_core.text import one_line, printable

_SHOWN_LINE_COUNT = 20
_GIT_MESSAGE = re.compile(r"(?:error|fatal|remote|send-pack|ssh):| ! ")


def diagnose_push(branch: str, remote: str, output: str, trace: Iterable[str]) -> Problem:
    """Return the cause of a failed push, from its `output` and the lines of its GIT_TRACE2_EVENT `trace`."""
    lines = printable(output).strip().split("\n")
    if exit_code := find_hook_exit_code(trace):
        hook_lines = [line for line in lines if not line.startswith("error: failed to push some refs")]
        hook_output = "\n".join(hook_lines[-_SHOWN_LINE_COUNT:]).strip()
        return HookRefused(branch, remote, exit_code, hook_output or "(no output)")

    git_lines = [line for line in lines if _GIT_MESSAGE.match(line)]
    message = one_line(" ".join(git_lines or lines[-_SHOWN_LINE_COUNT:]))
    if is_authentication_failure(message):
        return NotLoggedIn(message)
    return transport_problem(GitFailed("push", message))


def find_hook_exit_code(trace: Iterable[str]) -> int | None:
    """Return the pre-push hook's exit code, or None if it did not run. Nested git commands are ignored."""
    hook = None
    for line in trace:
        try:
            event = json.loads(line)
        except ValueError:
            continue
        child = (event.get("sid"), event.get("child_id"))
        if hook is None and event.get("hook_name") == "pre-push":
            hook = child
        elif child == hook and event.get("event") == "child_exit":
            return int(event["code"])
    return None
