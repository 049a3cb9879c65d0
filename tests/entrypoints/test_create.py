"""`autopr create` and `autopr run`, with real gh and git against the loopback GitHub."""

import base64
import json
import os
import pty
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig.github import TOKEN, refusal
from tests.rig.model import ANSWER
from tests.rig.reading import boxes, closed_issues
from tests.rig.server import HANG_UP, Response

FIX = "fix: round totals\n\nTotals showed three decimals."
FEATURE = "feat: show currency\n\nTotals now name their currency.\n\nCloses #7"
TEMPLATE = "## Description\n## Changes\n## Type\n- [ ] Bug fix\n- [ ] New feature\n## Checks\n- [ ] I read it"


@pytest.fixture
def work(repo, github):
    return repo.branch(FIX)


def run(repo, *args, **env):
    return json.loads(repo.autopr("run", "--json", *args, **env).stdout)["operation"]


def test_create_pushes_opens_and_prints_the_address_in_three_requests(work, github):
    work.autopr("generate")
    done = work.autopr("create", PYTHONPROFILEIMPORTTIME="1")

    (pull,) = github.pulls
    assert done.stdout == f"{github.url}/o/r/pull/1\n"
    assert (pull["title"], pull["base"]["ref"], pull["draft"]) == ("fix: round totals", "main", False)
    assert github.tip("ai/work") == work.git("rev-parse", "HEAD")
    assert len(github.requests) <= 3
    assert "openai" not in done.stderr
    assert TOKEN not in (work.path / ".git" / "config").read_text()


def test_a_second_run_changes_nothing_even_with_a_model(work, github, model):
    work.commit("fix: more")
    env = model.env(ANSWER, ANSWER.replace("round", "reword")) | {"AUTOPR_LABELS": "ai"}
    assert run(work, **env) == "created"
    writes = len(github.writes)

    assert run(work, **env) == "unchanged"
    assert (len(github.writes), len(model.requests)) == (writes, 1)


def test_a_push_refreshes_our_text_and_sends_only_what_changed(work, github):
    run(work)
    work.commit("test: cover rounding")
    assert run(work) == "updated"
    assert set(github.writes[-1].json) == {"body"}

    work.commit(FEATURE)
    run(work)
    assert github.pulls[0]["title"] == "feat: show currency"
    assert closed_issues(github.pulls[0]["body"]) == [7]
    assert "three decimals" not in github.pulls[0]["body"].partition("## Changes")[0]


def test_a_persons_edits_survive_a_web_edit_with_crlf(work, github):
    work.write({".git/info/exclude": ".github", ".github/pull_request_template.md": TEMPLATE})
    run(work)
    (pull,) = github.pulls
    edited = (
        pull["body"].replace("three decimals.", "three decimals, oops.").replace("[ ] I read", "[x] I read")
    )
    pull.update(title="My title", body=f"Note above.\n\n{edited}\n\nNote below.".replace("\n", "\r\n"))
    assert run(work) == "unchanged"

    work.commit(FEATURE)
    run(work)

    assert pull["title"] == "My title"
    for kept in ("Note above.", "three decimals, oops.", "Note below.", "- feat: show currency"):
        assert kept in pull["body"]
    assert boxes(pull["body"]) == {"Bug fix": False, "New feature": True, "I read it": True}


def test_an_edit_made_during_the_push_is_kept(work, github):
    run(work)
    work.commit(FEATURE)
    work.autopr("generate")

    def list_then_edit(serve):
        listed = Response(200, json.loads(json.dumps(serve().body)))
        github.pulls[0]["body"] += "\nJust now."
        return listed

    github.once("GET", "/pulls", list_then_edit)
    work.autopr("create")
    assert "Just now." in github.pulls[0]["body"]
    assert "show currency" in github.pulls[0]["body"]


@pytest.mark.parametrize("body", [None, "All mine."])
def test_a_persons_pull_request_is_left_alone(work, github, body):
    github.add_pull("ai/work", body=body)
    assert run(work, "--label", "ai") == "unchanged"
    assert github.writes == []


def test_edited_proposal_files_are_used_as_people_save_them(work, github):
    work.generate()
    work.write(
        {"../out/pr-title.txt": "\ufeffMy title\r\n", "../out/pr-body.md": "\ufeffMine,\r\n@octocat\r\n"}
    )
    work.autopr("create", "--from", work.out, "--as-written")
    assert github.pulls[0]["title"] == "My title"
    assert github.pulls[0]["body"].startswith("Mine,\n@octocat\n\n<!-- autopr ")

    work.commit(FEATURE)
    run(work)
    assert (github.pulls[0]["title"], "Mine," in github.pulls[0]["body"]) == ("My title", True)


def test_labels_and_people_are_added_once(work, github):
    work.write(
        {".github/autopr.toml": 'draft = true\nlabels = ["ai"]\nreviewers = ["@ana", "o/core", "author"]'}
    )
    run(work, "--assignee", "bo")
    (pull,) = github.pulls
    assert (pull["draft"], pull["labels"], pull["assignees"]) == (True, [{"name": "ai"}], [{"login": "bo"}])
    assert (pull["requested_reviewers"], pull["requested_teams"]) == ([{"login": "ana"}], [{"slug": "core"}])

    pull.update(labels=[], requested_reviewers=[])
    work.commit(FEATURE)
    run(work, "--label", "ai", "--label", "new")
    assert (pull["labels"], pull["requested_reviewers"]) == ([{"name": "new"}], [])


def test_a_refused_label_or_reviewer_is_a_warning_and_is_tried_again(work, github):
    github.once("POST", "/labels", lambda _: refusal(403, "Resource not accessible"))
    done = work.autopr("run", "--label", "ai", "--reviewer", "outsider", "--reviewer", "ana")
    assert done.stderr.count("warning: GitHub refused") == 2
    assert github.pulls[0]["requested_reviewers"] == [{"login": "ana"}]

    run(work, "--label", "ai")
    assert github.pulls[0]["labels"] == [{"name": "ai"}]


def test_base_is_the_flag_then_the_open_pull_requests_then_githubs_default(work, github):
    work.git("push", "direct", "main:develop", "main:release")
    github.git("symbolic-ref", "HEAD", "refs/heads/develop", repository="o/r")
    work.autopr("generate")  # offline, it can only take main
    assert "goes into develop" in work.autopr("create", code=1).stderr
    assert github.tip("ai/work") is None

    run(work)
    (pull,) = github.pulls
    assert pull["base"]["ref"] == "develop"

    pull["base"]["ref"] = "release"
    work.write({".github/autopr.toml": 'base = "develop"'})
    assert run(work) == "unchanged"
    run(work, "--base", "main")
    assert pull["base"]["ref"] == "main"


def test_a_closed_pull_request_is_never_edited_and_new_work_gets_a_new_one(work, github):
    run(work)
    github.pulls[0]["state"] = "closed"
    old = json.dumps(github.pulls[0])
    assert run(work) == "skipped"

    work.commit(FEATURE)
    assert run(work) == "created"
    assert json.dumps(github.pulls[0]) == old


def test_a_forks_pull_request_from_the_same_branch_name_is_not_ours(work, github):
    theirs = github.add_pull("ai/work", source="stranger/r")
    assert run(work) == "created"
    assert theirs["title"] == "Their title"
    assert github.requests[0].query["head"] == "o:ai/work"


def test_from_a_fork_the_branch_goes_to_origin_and_the_pull_request_upstream(work, github):
    github.add_repository("me/r")
    work.git("remote", "rename", "origin", "upstream")
    work.git("remote", "add", "origin", f"{github.url}/me/r.git")
    assert (run(work), run(work)) == ("created", "unchanged")
    assert github.pulls[0]["head"]["repo"]["full_name"] == "me/r"
    assert github.tip("ai/work") is None


def test_racing_runs_give_one_pull_request(work, github):
    work.autopr("generate")
    with ThreadPoolExecutor() as pool:
        printed = set(pool.map(lambda _: work.autopr("create").stdout, range(3)))
    assert printed == {f"{github.url}/o/r/pull/1\n"}
    assert len(github.pulls) == 1


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("POST", lambda serve: serve() and HANG_UP),
        ("POST", lambda _: refusal(502, "Bad Gateway")),
        (
            "GET",
            lambda _: refusal(403, "You have exceeded a secondary rate limit", headers={"Retry-After": "1"}),
        ),
        ("GET", lambda _: Response(200, b"[{")),
    ],
    ids=["lost reply", "502", "rate limit", "cut reply"],
)
def test_a_passing_fault_still_ends_in_one_pull_request(work, github, method, fault):
    github.once(method, "/pulls", fault)
    assert work.autopr("run").stdout == f"{github.url}/o/r/pull/1\n"
    assert len(github.pulls) == 1


def test_a_proposal_for_an_older_commit_is_skipped(work, github):
    work.generate()
    other = work.clone("other", work.path)
    newer = other.commit(FEATURE)
    other.git("push", str(github.root / "o/r.git"), "ai/work")

    assert "no longer at" in work.autopr("create", "--from", work.out).stdout
    assert (github.tip("ai/work"), github.writes) == (newer, [])


def test_never_forces_a_push(work, github):
    run(work)
    pushed = github.tip("ai/work")
    work.git("commit", "--amend", "-m", "fix: reworded")
    assert "never force-pushes" in work.autopr("run", code=1).stderr
    assert github.tip("ai/work") == pushed


def test_never_pushes_the_base_or_a_commit_with_no_branch(repo, github):
    start = github.tip("main")
    repo.commit(FIX)
    assert "on main itself" in repo.autopr("run", code=2).stderr
    repo.git("switch", "--detach")
    assert "detached HEAD" in repo.autopr("run", code=2).stderr
    assert (github.tip("main"), github.writes) == (start, [])


def test_never_pushes_the_default_branch_a_discarded_commit_or_for_a_missing_base(work, github):
    work.git("branch", "local-only", "main")
    assert "has no branch local-only" in work.autopr("run", "--base", "local-only", code=2).stderr

    work.autopr("generate", "--base", "main")
    work.git("commit", "--amend", "-m", "fix: without the secret")
    assert "no longer holds" in work.autopr("create", code=1).stderr

    work.git("push", "direct", "main:develop")
    work.git("switch", "-C", "main")
    assert "default branch" in work.autopr("run", "--base", "develop", code=2).stderr
    assert (github.tip("ai/work"), github.tip("main")) == (None, github.tip("develop"))


def test_run_compares_with_the_base_as_github_has_it(repo, github):
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.commit("feat: someone else's\n\nCloses #50")
    repo.git("push", "direct", "main")
    run(repo.branch(FIX), "--base", "origin/main")
    assert (github.pulls[0]["title"], closed_issues(github.pulls[0]["body"])) == ("fix: round totals", [])


@pytest.mark.parametrize("setting", ["remote.pushDefault", "branch.ai/work.pushRemote"])
def test_gits_and_ghs_own_choice_of_remotes_is_honoured(work, github, setting):
    github.add_repository("me/r")
    work.git("remote", "add", "fork", f"{github.url}/me/r.git")
    work.git("remote", "add", "upstream", f"{github.url}/elsewhere/r.git")
    work.git("config", setting, "fork")
    work.git("config", "remote.origin.gh-resolved", "base")
    run(work)
    assert github.pulls[0]["head"]["repo"]["full_name"] == "me/r"


def test_a_renamed_repository_keeps_its_pull_request(work, github):
    run(work)
    for end in ("head", "base"):
        github.pulls[0][end]["repo"] = {"full_name": "o/renamed"}
    assert run(work) == "unchanged"


def test_nothing_to_propose_pushes_nothing(repo, github):
    assert repo.branch().autopr("run").stdout.startswith("Nothing to propose.")
    assert (github.tip("ai/work"), github.writes) == (None, [])


def test_dry_run_never_reaches_github(work, github):
    assert run(work, "--dry-run") == "skipped"
    assert (github.tip("ai/work"), github.requests) == (None, [])


def test_a_tag_of_the_same_name_is_neither_pushed_nor_mistaken(work, github):
    work.git("tag", "ai/work", "main")
    work.git("push", "direct", "refs/tags/ai/work")
    run(work)
    assert github.tip("ai/work") == work.git("rev-parse", "HEAD")


def test_a_blocking_branch_is_named(work, github):
    work.git("push", "direct", "main:refs/heads/ai")
    assert "branch ai blocks the name ai/work" in work.autopr("run", code=1).stderr


def test_actions_refusal_names_the_setting_and_gives_a_compare_link(work, github):
    message = "GitHub Actions is not permitted to create or approve pull requests."
    github.once("POST", "/pulls", lambda _: refusal(403, message))
    printed = work.autopr("run", code=1).stderr

    assert "Allow GitHub Actions to create and approve pull requests" in printed
    assert f"{github.url}/o/r/compare/main...ai/work?expand=1" in printed
    assert len(github.writes) == 1


def test_opens_as_ready_where_there_are_no_drafts(work, github):
    github.once(
        "POST", "/pulls", lambda _: refusal(422, "Draft pull requests are not supported in this repository.")
    )
    assert "no drafts" in work.autopr("run", "--draft").stderr
    assert github.pulls[0]["draft"] is False


@pytest.mark.parametrize("has_hook", [False, True])
def test_credentials_left_by_checkout_do_not_double_the_header(work, github, has_hook):
    basic = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    work.write({"../left.config": f'[http "{github.url}/"]\nextraheader = AUTHORIZATION: basic {basic}\n'})
    work.git("config", "include.path", str(work.path.parent / "left.config"))
    if has_hook:
        work.write({".git/hooks/pre-push": "#!/bin/sh\nexit 0\n"})
        (work.path / ".git/hooks/pre-push").chmod(0o755)
    work.autopr("run")
    assert len(github.pulls) == 1


def test_the_token_is_not_sent_to_a_host_that_only_a_remote_names(work, github):
    unnamed = {"GITHUB_API_URL": "", "GITHUB_SERVER_URL": ""}
    work.autopr("generate")
    assert "did not accept a login" in work.autopr("create", code=2, **unnamed).stderr


def test_the_owners_default_template_is_used_when_the_repository_has_none(work, github):
    defaults = work.clone("defaults", work.path, "--branch", "main")
    defaults.commit("Add", {".github/PULL_REQUEST_TEMPLATE.md": "\ufeff## Overview for o\r\n"})
    defaults.git("push", str(github.add_repository("o/.github")), "main")
    run(work)
    assert github.pulls[0]["body"].startswith("## Overview for o\n\nTotals showed")


@pytest.mark.parametrize(("typed", "code", "pulls"), [(b"y\n", 0, 1), (b"\n", 1, 0)])
def test_asks_at_a_terminal_before_pushing(work, github, typed, code, pulls):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    assert "Push ai/work to o/r" in work.autopr("run", code=code, stdin=terminal).stderr
    assert (len(github.pulls), bool(github.tip("ai/work"))) == (pulls, bool(pulls))


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("proposal.json", '"format_version": 1', '"format_version": 2', "format_version"),
        ("proposal.json", '"ai/work"', '"x:refs/heads/main"', "branch"),
        ("proposal.json", '"o/r"', '"o/other"', "this run is for o/r"),
        ("proposal.json", '"proposed"', '"failed"', "generating the proposal failed"),
        ("pr-title.txt", "fix:", "two\nlines", "one line"),
        ("pr-body.md", "Totals", "x" * 70_000, "65,536"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_proposal_is_refused_with_nothing_sent(work, github, name, old, new, named):
    work.generate()
    (work.out / name).write_text((work.out / name).read_text().replace(old, new))
    assert named in work.autopr("create", "--from", work.out, code=1).stderr
    assert (github.tip("ai/work"), github.writes) == (None, [])


def test_missing_things_are_named(work, github):
    assert "autopr generate" in work.autopr("create", code=2).stderr
    assert "gh auth login" in work.autopr("run", code=2, GH_TOKEN="wrong-token").stderr
    for remote in ("origin", "direct"):
        work.git("remote", "remove", remote)
    assert "GITHUB_REPOSITORY" in work.autopr("run", code=2).stderr
    assert run(work, GITHUB_REPOSITORY="o/r") == "created"
