"""Proposal to pull request. Only this writes to GitHub; it calls no model and runs no repository code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from autopr_core.errors.github import GitHubUnavailable
from autopr_core.errors.proposal import GenerateFailed
from autopr_core.github.pulls import Pull, is_repeat
from autopr_core.live_pr.record import Grade, read_record
from autopr_core.live_pr.refresh import Text, Version, first_text, refresh
from autopr_core.solving.grading import choose_recorded_grade, get_run_id, is_drafted_for, record_draft
from autopr_core.solving.report import as_cleaned, keeping_the_plan, with_warnings
from autopr_shell.failure import Failed
from autopr_shell.github import pulls
from autopr_shell.publishing.branch import place_branch
from autopr_shell.publishing.fix import place_fix
from autopr_shell.publishing.placement import Order, Placement, Skipped
from autopr_shell.publishing.revision import place_revision


@dataclass(frozen=True)
class Outcome:
    operation: Literal["created", "updated", "unchanged", "skipped"]
    message: str
    number: int | None = None
    url: str | None = None
    commit: str | None = None  # the one made of a patch
    warnings: Sequence[str] = ()  # about the patch


def create(order: Order) -> Outcome:
    facts, trusted = order.proposal.facts, order.trusted
    if facts.outcome == "nothing" or (trusted and trusted.ignored_because):
        reason = facts.reason or (trusted and trusted.ignored_because)
        return Outcome("skipped", f"Nothing to propose. {reason}")
    if facts.outcome != "proposed":
        raise Failed(GenerateFailed(facts.reason or ""))
    place = place_branch if not facts.issue else place_fix if facts.responses is None else place_revision
    if isinstance(at := place(order), Skipped):
        return Outcome("skipped", at.reason)
    return replace(_open_or_update(order, at), commit=at.commit, warnings=at.warnings)


def _open_or_update(order: Order, at: Placement) -> Outcome:
    proposal, facts = order.proposal, order.proposal.facts
    recorded_grade = None
    if at.grade is not None:
        recorded_grade = choose_recorded_grade(facts, at.sha, at.grade, at.pull)
    proposed = Version(
        Text(proposal.title, proposal.body),
        at.sha,
        bool(facts.model),
        set(facts.generated.split()),
        grade=recorded_grade,
    )
    fresh = with_warnings(as_cleaned(proposed, at.text), at.warnings)
    fresh = fresh if facts.responses is None else keeping_the_plan(fresh)
    must_be_draft = at.grade not in (None, Grade.PASSED)
    run_id = get_run_id(facts, at.sha)
    if not (pull := at.pull):
        text = first_text(fresh)
        if must_be_draft:
            text = record_draft(text, run_id)
        draft = order.settings.draft or facts.draft or must_be_draft or bool(at.warnings)
        if pull := pulls.open_pull(at.route, at.branch, at.base, text, draft=draft, report=order.report):
            pulls.add_labels_and_people(at.route, pull, order.settings, order.report)
            return Outcome("created", f"Opened #{pull.number} into {at.base}.", pull.number, pull.url)
        if not (pull := pulls.find_pull(at.route, at.branch, at.base)):
            raise Failed(GitHubUnavailable("the pull request", "it says that one exists, but lists none."))

    is_same = not facts.issue and is_repeat(pull, fresh, order.trusted)
    text = pull.text if is_same else refresh(pull.text, fresh)
    was_converted = False
    if must_be_draft and not is_drafted_for(pull.text, run_id):
        if not pull.is_draft:
            was_converted = pulls.convert_to_draft(at.route, pull, order.report)
        if pull.is_draft or was_converted:
            text = record_draft(text, run_id)
    outcome = _update(order, at, pull, text)
    if was_converted:
        message = f"{outcome.message} It is now a draft, because its head is failing, untested or incomplete."
        return replace(outcome, operation="updated", message=message)
    return outcome


def _update(order: Order, at: Placement, pull: Pull, text: Text) -> Outcome:
    if read_record(pull.text.body):
        changed = pulls.change_pull(at.route, pull, text, at.base)
        was_added_to = pulls.add_labels_and_people(at.route, changed, order.settings, order.report)
        if was_added_to or changed is not pull:
            return Outcome("updated", f"Updated #{pull.number}.", pull.number, pull.url)
        return Outcome("unchanged", f"#{pull.number} is up to date.", pull.number, pull.url)
    if text != pull.text:
        pulls.change_pull(at.route, pull, text, pull.base)
        return Outcome("updated", f"Updated the test results of #{pull.number}.", pull.number, pull.url)
    if at.commit:
        return Outcome(
            "updated", f"#{pull.number} has the commit. Its text is a person's.", pull.number, pull.url
        )
    return Outcome("unchanged", f"#{pull.number} is a person's, so it is left alone.", pull.number, pull.url)
