"""The two ends of a run that a label or a comment starts: the gate before it, and the word after it."""

from collections.abc import Callable
from pathlib import Path

from autopr_core.errors.revising import CannotRevise
from autopr_core.errors.solving import JobLost, NoWriteAccess
from autopr_core.github import status as words
from autopr_core.github.events import Event
from autopr_core.github.repository import Repository
from autopr_core.proposal import FACTS_FILE, Proposal
from autopr_core.solving.report import revision_news
from autopr_shell.failure import Failed, explain, problem_of
from autopr_shell.flows.create import Outcome
from autopr_shell.github.api import GitHub
from autopr_shell.github.review import revisable_pull
from autopr_shell.github.status import Status, may_write
from autopr_shell.progress import Progress, Report
from autopr_shell.proposals import load_proposal


def admit(repository: Repository, event: Event, report: Report) -> bool:
    if event.ignored_because or not event.issue:
        report(Progress("gate", event.ignored_because or "This event names no issue."))
        return False
    status = Status(GitHub(repository), event.issue)
    # GitHub itself lets only writers dispatch, and the sender may then be an App, which is no collaborator.
    if event.name != "workflow_dispatch" and not may_write(status.github, event.sender):
        report(Progress("gate", refusal := NoWriteAccess(event.sender).explain(), warning=True))
        if not event.asked:  # anyone can comment, and must not be able to make us answer
            _finish(status, event, words.stopped("gate", refusal, "", event.retry_hint), replace=False)
        return False
    try:
        if event.asked:
            revisable_pull(status.github, event.issue, event.default_branch or "")
    except Failed as failed:
        if not isinstance(failed.problem, CannotRevise):
            raise
        report(Progress("gate", explain(failed.problem), warning=True))
        status.say(words.stopped("gate", explain(failed.problem), "", ""))
        return False
    status.say(words.working())
    return True


def conclude(status: Status, event: Event, folder: Path, publish: Callable[[Proposal], Outcome]) -> Outcome:
    """However the run went, whoever started it hears of it."""
    stage = "create" if (folder / FACTS_FILE).is_file() else "generate"
    if stage == "generate" and status.is_taken_over():
        return Outcome("skipped", "A newer run has taken over.")
    try:
        if stage == "generate":
            raise Failed(JobLost())
        facts = (proposal := load_proposal(folder)).facts
        outcome = publish(proposal) if facts.outcome == "proposed" else Outcome("skipped", facts.reason or "")
    except Exception as error:
        links = getattr(problem := problem_of(error), "compare_url", "")
        _finish(status, event, words.stopped(stage, explain(problem), links, event.retry_hint))
        raise
    if not outcome.url:
        if facts.outcome != "proposed":
            stage = facts.stage or "generate"
        news = words.stopped(stage, outcome.message, "", event.retry_hint)
    elif facts.responses is None:
        news = words.proposed(outcome.url, draft=bool(facts.draft or outcome.warnings))
    else:
        news = words.revised(
            outcome.commit or "",
            [*outcome.warnings, *revision_news(facts, outcome.warnings)],
            facts.responses,
        )
    _finish(status, event, news)
    return outcome


def _finish(status: Status, event: Event, news: str, *, replace: bool = True) -> None:
    status.say(news, replace=replace)
    if not event.asked:
        status.take_label_off()
