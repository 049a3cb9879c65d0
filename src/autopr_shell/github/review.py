"""Gathers what a pull request is asked to change, and the issue that it began with."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from autopr_core.errors.github import GitHubRefused
from autopr_core.errors.issues import IssueIsPullRequest, IssueNotFound, IssueTransferred
from autopr_core.errors.revising import NotAPull
from autopr_core.github import review
from autopr_core.github.issues import Comment, Issue, read_comment
from autopr_core.github.pulls import Pull, read_pull
from autopr_core.github.review import MAX_POINTS, Point
from autopr_core.solving.reading import visible_text
from autopr_shell.failure import Failed
from autopr_shell.github.api import GitHub, unless_refused
from autopr_shell.github.issues import fetch_issue
from autopr_shell.github.status import may_write
from autopr_shell.progress import Progress, Report

_MOST_CHECKS = 10

Filter = Callable[[Comment], bool]


def revisable_pull(github: GitHub, number: int, default_branch: str) -> Pull:
    with unless_refused(404):
        pull = github.request("GET", f"/pulls/{number}", read=read_pull)
        if refusal := review.refusal_to_revise(pull, default_branch):
            raise Failed(refusal)
        return pull
    raise Failed(NotAPull(f"{github.repository.name}#{number}"))


def comment_filter(github: GitHub, cutoff: str | None) -> Filter:
    """In Actions, where there is a `cutoff`, only writers' comments count, as they stood at that time."""
    is_writer = cache(partial(may_write, github))
    return lambda comment: not cutoff or (comment.stood_at(cutoff) and is_writer(comment.author))


def read_points(
    github: GitHub, pull: Pull, instruction: Point | None, counts: Filter, report: Report
) -> list[Point]:
    verdicts = filter(None, github.listing(f"/pulls/{pull.number}/reviews", review.read_verdict))
    notes = github.listing(f"/pulls/{pull.number}/comments", review.read_note)
    points = review.agenda(
        instruction,
        [Point(each.author, each.body) for each in verdicts if counts(each)],
        review.threads(notes, counts),
        _failing_checks(github, pull.sha, report),
    )
    return [replace(point, text=visible_text(point.text)) for point in points]


def read_background(github: GitHub, pull: Pull, counts: Filter, cutoff: str | None, report: Report) -> Issue:
    """The pull request as an issue: the one that it closes, and then the talk under both."""
    body, talk = "", list[Comment]()
    try:
        if number := review.original_issue(pull):
            issue = fetch_issue(github.repository, number)
            body, talk = f"It resolves issue {number}: {issue.title}\n\n{issue.body}", list(issue.comments)
            if cutoff and issue.updated > cutoff:
                report(
                    Progress("read", f"Issue {number} changed after the trigger, so its text is left out.")
                )
                body = ""
    except Failed as failed:
        if not isinstance(failed.problem, IssueNotFound | IssueTransferred | IssueIsPullRequest):
            raise
    talk += github.listing(f"/issues/{pull.number}/comments", read_comment)
    comments = tuple(comment for comment in talk if review.is_talk(comment) and counts(comment))
    return Issue(pull.text.title, body, pull.number, github.repository.name, pull.url, comments=comments)


def _failing_checks(github: GitHub, sha: str, report: Report) -> list[Point]:
    points: list[Point] = []
    try:
        checks = github.listing(f"/commits/{sha}/check-runs", review.read_check, under="check_runs")
        for check in islice(filter(None, checks), _MOST_CHECKS):
            path, read = f"/check-runs/{check.id}/annotations", partial(review.read_annotation, check)
            notes = filter(None, github.listing(path, read) if check.has_annotations else ())
            points += list(islice(notes, MAX_POINTS)) or [check.point]
    except Failed as failed:
        if not isinstance(failed.problem, GitHubRefused):
            raise
        report(Progress("read", f"The checks are left out. {failed.problem.headline}", warning=True))
    return points
