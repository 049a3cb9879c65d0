"""Judges this machine's git, and a trial of the test command."""

import re

from autopr_core.doctor.findings import Finding, failed, passed, skipped
from autopr_core.testing.advice import GIVE_IT_TOOLS, with_last_lines
from autopr_core.testing.values import Results
from autopr_core.text import count, shorten

_OLDEST_GIT = (2, 31)  # the first to take settings from GIT_CONFIG_COUNT, which is how it gets the token
_TRY_A_PART = (
    "That is no fault if it ends within `test_timeout`. To check the set-up, give a few quick tests with "
    "`autopr doctor --test-command COMMAND`."
)


def judge_git(version: str) -> Finding:
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= _OLDEST_GIT:
        return passed(version)
    oldest = ".".join(map(str, _OLDEST_GIT))
    return failed(f"{version} is too old.", f"Install git {oldest} or newer from https://git-scm.com.")


def judge_tests(command: str, results: Results, only: str | None = None) -> Finding:
    """`only` is the one test file that was run, if the whole suite took too long."""
    what = f"`{command}`" + (f", tried on {only} alone," if only else "")
    good, bad = len(results.named("passed")), len(results.named("failed"))
    if results.ran.timed_out:
        return skipped(f"{what} started, and was stopped before it gave a result.", _TRY_A_PART)
    if results.interruption:
        return _broken(f"{what} {results.interruption}", results)
    if results.found_nothing:
        return failed(f"{what} found no tests.", "Correct `test_command`, or commit the tests.")
    if results.groups:
        return _broken(f"{what} could not load {shorten(', '.join(sorted(results.groups)), 200)}", results)
    if results.is_clean:
        return passed(f"{what} passed {count(good, 'test')}." if good else f"{what} succeeded.")
    if good and bad:
        return passed(f"{what} passed {count(good, 'test')}. A fix is not blamed for the {bad:,} failing.")
    return _broken(f"{what} ended with exit code {results.ran.exit_code}", results)


def _broken(what_happened: str, results: Results) -> Finding:
    return failed(with_last_lines(what_happened, results), GIVE_IT_TOOLS)
