"""The evidence that a change can lack although no test fails, each with its reason and next step."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from autopr_core.markdown.safety import code_span
from autopr_core.testing.evidence import Evidence, Names, Regression

_NAMED_IN_REASON = 2
_REGRESSION_REASONS: dict[Regression, str] = {
    "no_test": "no test fails without it and passes with it",
    "passes_anyway": "its tests also pass without it",
    "no_fix": "it changes only tests, not the code that they test",
    "unclear": "its tests could not be shown to fail without it",
}


@dataclass(frozen=True)
class Goal:
    """What the evidence for a change has to show."""

    needs_regression_test: bool = False  # true for a bug fix or a feature
    issue_text: str = ""


@dataclass(frozen=True)
class Gap:
    reason: str  # completes "This change is untested: ..."
    next_step: str
    request: str  # for the model; empty if no edit can close the gap


def describe_unexecuted_code(labels: Collection[str]) -> Gap:
    return Gap(
        f"no passing test executes {_format_names(labels)}",
        "Add a test that does. If the tests use an installed or built copy, or another command runs them, "
        "set `setup_command` or `test_command` so that they run the edited files.",
        f"No passing test executes {', '.join(Names.of(labels).first)}. "
        "Add a test that the test command runs and that calls this code.",
    )


def describe_unloaded_code(paths: Collection[str]) -> Gap:
    return Gap(
        f"its tests fail without ever loading {_format_names(paths)}",
        "If they import an installed or built copy, install the project in editable mode "
        "or add the build to `test_command`.",
        "These tests fail without ever loading the source files that you changed. If they import an "
        "installed or built copy of the project, your change is not the cause.",
    )


def describe_idle_command() -> Gap:
    return Gap(
        "the test command succeeds even when every source file is broken",
        "Set `test_command` to a command that runs the tests.",
        "",
    )


def describe_altered_tests(names: Collection[str]) -> Gap:
    return Gap(
        f"it also changes the tests, and the original version of {_format_names(names)} fails with it",
        "Check that the new expectations are correct before merging.",
        f"With your source changes, the original version of {', '.join(Names.of(names).first)} fails. "
        "Unless the issue asks for what you now assert, restore those tests and fixtures, and fix the code.",
    )


def describe_remaining_failures(names: Collection[str]) -> Gap:
    return Gap(
        f"a test of the changed code does not pass: {_format_names(names)}",
        "Check whether the fix is complete before merging.",
        f"These tests concern your change, and fail or do not run: {', '.join(Names.of(names).first)}. "
        "If they reproduce the issue, complete the fix.",
    )


def describe_missing_regression(regression: Regression) -> Gap | None:
    reason = _REGRESSION_REASONS.get(regression)
    if not reason:
        return None
    return Gap(
        reason,
        "Add a test that fails without the change, in a file that the test command runs.",
        f"Nothing shows that the change works: {reason}. Add a test that the test command runs, "
        "and that fails without your source changes and passes with them.",
    )


def describe_timeout() -> Gap:
    return Gap(
        "the time ran out before the tests were shown to execute it",
        "Raise `test_timeout` or AUTOPR_MAX_SECONDS, and run it again.",
        "",
    )


def apply_gaps(evidence: Evidence, gaps: Sequence[Gap]) -> Evidence:
    """Return `evidence` as untested for the first of `gaps`, or unchanged if there is none."""
    if not gaps:
        return evidence
    return replace(evidence, verdict="untested", reason=gaps[0].reason, next_step=gaps[0].next_step)


def _format_names(names: Collection[str]) -> str:
    listed = Names.of(names)
    text = ", ".join(map(code_span, listed.first[:_NAMED_IN_REASON]))
    if listed.total > _NAMED_IN_REASON:
        return f"{text} and {listed.total - _NAMED_IN_REASON:,} more"
    return text
