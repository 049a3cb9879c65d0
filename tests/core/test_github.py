import json

import pytest

from autopr_core.github.act_log import read_log_line
from autopr_core.github.events import read_event
from autopr_core.github.local_events import push_events
from autopr_core.github.pulls import Pull
from autopr_core.github.repository import Remotes, Repository, find_route, parse_remote
from autopr_core.github.review import MAX_POINTS, Point, agenda, original_issue
from autopr_core.live_pr.refresh import Text


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/o/r",
        "https://user:token@github.com/o/r.git/",
        "git@github.com:o/r.git",
        "ssh://git@ssh.github.com:443/o/r.git",
        "github-work:o/r",
        "git@github.com-work:o/r",
    ],
)
def test_remotes_on_github_com(url):
    assert parse_remote(url) == Repository("o/r", "https://github.com")


def test_other_remotes():
    assert parse_remote("git@github.example.com:o/r").api_url == "https://github.example.com/api/v3"
    assert [parse_remote(path) for path in ("/srv/o/r.git", "../o/r", "C:/o/r")] == [None] * 3


def test_a_named_repository_is_never_pushed_to_a_remote_of_another():
    route = find_route(Remotes({"origin": "git@github.com:o/other"}), "o/r", None).unwrap()
    assert (route.target.name, route.source_remote) == ("o/r", "https://github.com/o/r.git")


@pytest.mark.parametrize(
    "change",
    [{"event": "issues"}, {"conclusion": "skipped"}, {"head_branch": "main"}, {"head_repository": None}],
)
def test_only_a_successful_push_to_our_own_ai_branch_counts(change):
    payload = push_events("o/r", "main", "ai/x", "a" * 40)["workflow_run"]
    assert read_event("workflow_run", payload, "o/r").ignored_because is None
    payload["workflow_run"] |= change
    assert read_event("workflow_run", payload, "o/r").ignored_because


def test_acts_log_gives_autoprs_warnings_and_hides_other_steps():
    def brief(**entry):
        return read_log_line(json.dumps(entry)).brief

    warning = "  🚧  ::warning title=autopr::5%25 was cut"
    assert brief(msg=warning, stepID=["autopr", "run"]) == "warning: 5% was cut"
    assert brief(msg="Collecting pip\n", stepID=["autopr", "0"], raw_output=True) is None


@pytest.mark.parametrize(
    ("body", "number"),
    [
        ("<!-- Such as:\r\nFixes #123 -->\r\n\r\nCloses #7", 7),
        ("Write `Fixes #123` here.", None),
        ("Fixes other/r#1, and closes https://github.com/O/r/issues/7", 7),
    ],
)
def test_the_issue_behind_a_pull_request_is_one_that_it_closes(body, number):
    pull = Pull(2, "", Text("t", body), "main", "ana", "work", "", "O/r", from_fork=False, is_open=True)
    assert original_issue(pull) == number


def test_a_reviews_text_does_not_give_way_to_old_threads():
    verdict, on_lines = Point("ana", "Split it."), [Point("bo", f"{n}") for n in range(MAX_POINTS)]
    assert agenda(None, [verdict], on_lines, [Point("check", "It fails.")]) == [verdict, *on_lines[1:]]
