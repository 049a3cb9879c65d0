"""Ranks fixes by their evidence, to decide which may replace which, and when a pull request is a draft."""

from dataclasses import replace

from autopr_core.github.pulls import Pull
from autopr_core.live_pr.record import Grade, digest, read_record, stamp
from autopr_core.live_pr.refresh import Text
from autopr_core.live_pr.untracked_results import track_results
from autopr_core.proposal import Facts
from autopr_core.text import unix_lines


def grade_proposal(facts: Facts, tree: str) -> Grade:
    """Return the grade of `tree`. Evidence applies only to the tree that was tested."""
    if tree != facts.tree or not facts.evidence or facts.evidence.verdict != "passed":
        return Grade.NOT_PASSED
    if facts.draft:
        return Grade.PASSED_WITH_WARNINGS
    return Grade.PASSED


def read_published_grade(pull: Pull | None, tree: str) -> Grade | None:
    """Return the grade that `pull` records for `tree`, or None if it records none."""
    if not pull:
        return None
    body = unix_lines(pull.text.body)
    record = read_record(body)
    if not record or record.head != digest(tree):
        return None
    results = track_results(body.split("\n"), record).results
    return results.grade if results else None


def choose_recorded_grade(facts: Facts, tree: str, grade: Grade, pull: Pull | None) -> Grade:
    """Return the grade to record for `tree`. Only a test failure cancels an earlier pass of the same tree."""
    published_grade = read_published_grade(pull, tree)
    has_failed = facts.evidence is not None and facts.evidence.verdict == "failed"
    if published_grade is None or has_failed:
        return grade
    return max(grade, published_grade)


def may_replace(new_grade: Grade, published_grade: Grade | None) -> bool:
    """A published fix of unknown grade may have passed, so only a passing fix replaces it."""
    if published_grade is None:
        return new_grade == Grade.PASSED
    return new_grade >= published_grade


def explain_kept_fix(pull: Pull, published_grade: Grade | None) -> str:
    status = "may have passed its tests" if published_grade is None else "passed its tests"
    return (
        f"Nothing was pushed: the fix in #{pull.number} {status}, "
        "and this one is failing, untested or incomplete.\n"
        f"Run `autopr revise {pull.number}` to change that fix, "
        f"or close #{pull.number} and publish again to open this one as a draft."
    )


def get_run_id(facts: Facts, tree: str) -> str:
    """Identify one run's result: it is the same each time that its proposal is published."""
    return digest(f"{tree} {sorted(facts.timings.items())}")


def is_drafted_for(text: Text, run_id: str) -> bool:
    """Return whether `run_id` already made the pull request a draft, so a user has since marked it ready."""
    record = read_record(text.body)
    return bool(record and record.drafted_for == run_id)


def record_draft(text: Text, run_id: str) -> Text:
    record = read_record(text.body)
    if not record or record.drafted_for == run_id:
        return text
    return Text(text.title, stamp(text.body, replace(record, drafted_for=run_id)))
