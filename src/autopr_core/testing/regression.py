"""Decides whether the added or changed tests fail without the fix and pass with it."""

import re

from autopr_core.testing.changed import Touched
from autopr_core.testing.comparison import added_tests, inside
from autopr_core.testing.evidence import Evidence, Names, Regression
from autopr_core.testing.renumbering import renumbered
from autopr_core.testing.values import Results

# For a command that names no tests: how Python, Node, Go, Rust, Java and C say that code is missing.
_DOES_NOT_LOAD = re.compile(
    r"ImportError|ModuleNotFoundError|SyntaxError|Cannot find module|\[build failed\]|could not compile"
    r"|cannot find symbol|undefined reference|implicit declaration"
)


def judge_regression(
    before: Results | None, without: Results | None, after: Results, touched: Touched
) -> tuple[Regression, Names]:
    """`without` is a run of the base with only the change's test files."""
    if not before or not without or without.interruption:
        return "unclear", Names()
    if not after.cases:
        if without.is_clean:
            return "passes_anyway", Names()
        if _DOES_NOT_LOAD.search(without.ran.output):
            return "unloadable", Names()
        return "proven" if before.is_clean else "unclear", Names()
    # A test that failed at the base as it stood is the change's own only if it was rewritten.
    failed = renumbered(before, without, touched).named("failed")
    old = {name for name in failed if name.partition("[")[0] not in touched.tests}
    if proving := after.named("passed") & without.named("failed") - old:
        stable = proving - after.flaky
        return "proven" if stable else "unclear", Names.of(stable)
    own = added_tests(renumbered(before, after, touched), after, touched) | (
        after.cases.keys() & touched.tests
    )
    if own.isdisjoint(after.named("passed")) if own else not touched.files:
        return "unclear", Names()  # the change's tests did not run
    if without.groups & without.named("failed") - old or not (without.cases or without.is_clean):
        return "unloadable", Names()
    passing = after.named("passed") & (own or without.cases.keys())
    return "passes_anyway" if passing and passing <= without.named("passed") else "unclear", Names()


def judge_existing_tests(before: Results, after: Results) -> set[str] | None:
    """Return the base's tests that the change fixes, or None if there is none.

    The set is empty if the command names no tests, fails at the base and succeeds with the change.
    """
    if before.interruption:
        return None
    if not after.cases:
        return set() if after.is_clean and not before.is_clean else None
    failed = before.named("failed")
    fixed = {name for name in after.named("passed") if name in failed or inside(name, before)}
    return fixed - after.flaky or None


def is_new_behavior_proven(
    evidence: Evidence, contradicted: set[str], before: Results | None, after: Results
) -> bool:
    """Return whether a new test proves the change, and the `contradicted` tests pass on both sides.

    Otherwise the only evidence is a rewritten test, or the rewritten test is one that exposed a bug.
    """
    if not before or not contradicted <= before.named("passed") & after.named("passed"):
        return False
    return not set(evidence.proving.first).isdisjoint(evidence.added.first)
