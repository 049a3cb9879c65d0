"""Issues that live on GitHub: `autopr fetch`, and `locate` and `map` for another repository."""

import json
import shutil

import pytest

from tests.rig.github import TOKEN, refusal


def fetched(repo, *args, **env):
    return json.loads(repo.autopr("fetch", *args, "--json", **env).stdout)


def test_it_shows_an_issue_with_its_comments(repo, github):
    github.add_issue("Cart fails", "Steps:\r\npay", ["Me too"], labels=["bug"])
    assert repo.autopr("fetch", 1).stdout == (
        f"Cart fails\n{github.url}/o/r/issues/1 (open, by reporter)\nLabels: bug\n\n"
        "Steps:\npay\n\n--- commenter, 2024-05-06\n\nMe too\n"
    )
    assert len(github.requests) == 2


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_issue_text_cannot_steer_a_terminal(repo, github, token):
    text = "a\x1b]0;title\x07\x9b2J\u202eb"
    github.add_issue(text, text, [text], labels=[text])
    github.public = True
    shown = repo.autopr("fetch", 1, GH_TOKEN=token).stdout
    assert shown.count("]0;title") == 4
    assert shown.replace("\n", "").isprintable()


def test_every_way_to_name_it_gives_the_same(repo, github):
    github.add_issue("No body", None)
    issue = fetched(repo, "#1")
    assert (issue["title"], issue["body"], issue["comments"]) == ("No body", "", [])
    repo.path = repo.path.parent
    assert fetched(repo, "o/r#1") == fetched(repo, f"{github.url}/o/r/issues/1") == issue


def test_comments_are_read_page_by_page_up_to_a_limit(repo, github):
    github.add_issue("Popular", "", [str(number) for number in range(1_003)])
    issue = fetched(repo, 1)
    assert [comment["body"] for comment in issue["comments"]] == [str(number) for number in range(1_000)]
    assert issue["unread_comments"] == 3


@pytest.mark.parametrize("has_gh", [True, False])
def test_a_public_issue_needs_no_login(repo, github, tmp_path, has_gh):
    github.add_issue("Public", "Body", ["Me too"])
    github.public = True
    del repo.env["GH_TOKEN"]
    if not has_gh:
        (tmp_path / "git").symlink_to(shutil.which("git"))
        repo.env["PATH"] = str(tmp_path)
    assert fetched(repo, 1)["comments"][0]["body"] == "Me too"
    assert not any("Authorization" in request.headers for request in github.requests)
    assert "no issue o/r#2 that you can see" in repo.autopr("fetch", 2, code=1).stderr


def test_a_passing_failure_is_retried(repo, github):
    github.add_issue("Flaky", "")
    github.once("GET", "/issues/1", lambda _: refusal(502, "Bad Gateway"))
    assert fetched(repo, 1)["title"] == "Flaky"


def test_a_url_of_an_unknown_server_is_not_contacted(repo, github):
    repo.git("remote", "remove", "origin")
    del repo.env["GITHUB_SERVER_URL"]
    assert "set GITHUB_SERVER_URL" in repo.autopr("fetch", f"{github.url}/o/r/issues/1", code=2).stderr
    assert github.requests == []


def test_locate_reads_the_comments_and_uses_this_clone(repo, github):
    repo.commit("More", {"billing.py": "invoice = 1\n", "users.py": "user = 1\n"})
    github.add_issue("It crashes", "", ["Only with an invoice"])
    done = repo.autopr("locate", "o/r#1", "--top", 1)
    assert "billing.py" in done.stdout
    assert done.stderr == ""


def test_another_repository_is_cloned_once_and_kept_fresh(repo, github):
    theirs = repo.clone("theirs", repo.path)
    address = github.add_repository("o/other")
    theirs.commit("More", {"billing.py": "invoice = 1\n"})
    theirs.git("push", str(address), "main")
    github.add_issue("Invoice and refund fail", "")

    first = repo.autopr("locate", "o/other#1")
    assert "Cloning" in first.stderr
    assert "billing.py" in first.stdout

    theirs.commit("More", {"refund.py": "refund = 1\n"})
    theirs.git("push", str(address), "main")
    second = repo.autopr("map", "o/other")
    assert second.stderr == ""
    assert "refund.py" in second.stdout

    shutil.rmtree(address)
    offline = repo.autopr("map", f"{github.url}/o/other")
    assert "may be old" in offline.stderr
    assert offline.stdout == second.stdout
    assert "Cannot clone" in repo.autopr("map", "o/none", code=1).stderr
