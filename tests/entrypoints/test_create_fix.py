"""From an issue on GitHub to a pull request, at the terminal."""

import json
import os
import pty
import subprocess

import pytest

from tests.rig import cart
from tests.rig.cart import DESCRIPTION, FIX, edit, plan
from tests.rig.reading import closed_issues
from tests.rig.repo import AUTOPR, Repo

BRANCH = "autopr/issue-1"
OTHER_FIX = edit("cart.py", "    return sum(prices)", "    return round(sum(prices), 3)")


@pytest.fixture
def solve(repo, github, model):
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    github.add_issue(cart.TITLE, cart.BODY)
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": cart.QUICK_TESTS}

    def run(*flags, reply=FIX, issue="1", where=repo, **options):
        model.requests.clear()
        return where.autopr("solve", issue, *flags, **model.env(plan(), reply, DESCRIPTION), **options)

    return run


def on_github(github, *args, repository="o/r"):
    return github.git(*args, repository=repository)


def test_a_dry_run_then_create_and_twice_changes_nothing(solve, repo, github):
    solve()
    assert (github.writes, github.tip(BRANCH)) == ([], None)
    refs = repo.git("for-each-ref", "refs/heads")

    assert repo.autopr("create").stdout == f"{github.url}/o/r/pull/1\n"
    (pull,), tip = github.pulls, github.tip(BRANCH)
    assert (pull["title"], pull["base"]["ref"], pull["draft"]) == (
        "Round cart totals to cents",
        "main",
        False,
    )
    assert closed_issues(pull["body"]) == [1]
    assert on_github(github, "diff", "--name-only", "main", BRANCH) == "cart.py"
    assert repo.git("for-each-ref", "refs/heads") == refs
    repo.git("fsck")

    assert json.loads(repo.autopr("create", "--json").stdout)["operation"] == "unchanged"
    assert github.tip(BRANCH) == tip


def test_create_asks_first_and_no_answer_is_a_no(solve, github):
    printed = solve("--create", code=1).stderr
    assert "+    return round(" in printed
    assert "Push this patch" in printed
    assert "Pass --yes" in printed.partition("Solving")[0]
    assert (github.writes, github.tip(BRANCH)) == ([], None)


def test_a_failing_fix_opens_as_a_draft(solve, github):
    solve("--create", "--yes", "--test-command", "! grep round cart.py", AUTOPR_MAX_CALLS="2")
    assert github.pulls[0]["draft"] is True


def test_a_rerun_replaces_our_commit_but_never_a_persons(solve, repo, github):
    solve("--create", "--yes")
    solve("--create", "--yes", reply=OTHER_FIX)
    assert len(github.pulls) == 1
    assert "3)" in on_github(github, "show", f"{BRANCH}:cart.py")

    person = repo.clone("person", github.root / "o/r.git", "--branch", BRANCH)
    person.write({"mine.txt": "x"})
    person.git("add", "-A")
    person.git("commit", "--amend", "--no-edit")
    person.git("push", "--force")
    assert "`autopr revise 1` changes it" in solve("--create", "--yes").stderr

    assert github.tip(BRANCH) == person.git("rev-parse", "HEAD")
    assert github.pulls[1]["head"]["ref"] == f"{BRANCH}-retry-1"


def test_a_branch_named_autopr_is_named_as_the_obstacle(solve, repo):
    repo.git("push", "direct", "main:refs/heads/autopr")
    assert "branch autopr blocks" in solve("--create", "--yes", code=1).stderr


def test_unpushed_commits_are_not_published_with_the_patch(solve, repo, github):
    repo.commit("Private work")
    before, _, after = solve("--create", "--yes", code=1).stderr.partition("for a plan")
    assert ("pass --base main" in before, "which is not on GitHub's main" in after) == (True, True)
    assert github.tip(BRANCH) is None


def test_without_push_access_it_offers_to_fork(solve, github):
    github.can_push = False
    assert "Fork it" in solve("--create", code=1).stderr
    assert github.writes == []

    solve("--create", "--yes")
    assert github.pulls[0]["head"]["repo"]["full_name"] == "me/r"
    assert (github.tip(BRANCH), bool(github.tip(BRANCH, "me/r"))) == (None, True)


def test_another_repositorys_issue_uses_its_template_and_asks_about_its_set_up(solve, repo, github, tmp_path):
    theirs = f'setup_command = "touch {tmp_path}/ran"'
    repo.commit("Set up", {".github/autopr.toml": theirs, ".github/pull_request_template.md": "## About\n"})
    repo.git("push", "direct", "main")
    elsewhere = Repo(tmp_path / "home", repo.env)

    assert "wants to run this" in solve("--yes", issue="o/r#1", where=elsewhere).stderr
    assert not (tmp_path / "ran").exists()
    assert "+    return round(" in elsewhere.autopr("diff", f"{github.url}/o/r/issues/1").stdout
    elsewhere.autopr("create")
    assert github.pulls[0]["body"].startswith("## About\n\nTotals are now rounded.")


def test_the_diff_is_coloured_at_a_terminal(solve, repo):
    solve()
    screen, terminal = pty.openpty()
    subprocess.run([AUTOPR, "diff", "o/r#1"], cwd=repo.path, env=repo.env, stdout=terminal, check=True)
    assert b"\x1b[32m+    return round(" in os.read(screen, 100_000)


def test_issues_in_files_with_like_titles_get_their_own_branches(solve, repo, github):
    for ending, reply in [("list is empty", FIX), ("prices are floats", OTHER_FIX)]:
        repo.write({"../issue.txt": f"Cart total is wrong when the {ending}"})
        solve("--create", "--yes", issue="../issue.txt", reply=reply)
    assert len({pull["head"]["ref"] for pull in github.pulls}) == 2


def test_a_pull_request_into_another_base_is_not_reused(solve, repo, github):
    solve("--create", "--yes")
    github.pulls[0]["base"]["ref"], tip = "release", github.tip(BRANCH)
    solve("--create", "--yes", reply=OTHER_FIX)
    assert (github.tip(BRANCH), github.pulls[1]["base"]["ref"]) == (tip, "main")


def test_an_edited_patch_loses_its_evidence_and_a_closed_one_is_not_proposed_again(solve, repo, github):
    solve("--out", repo.out)
    patch = repo.out / "changes.patch"
    patch.write_text(patch.read_text().replace("round(sum(prices), 2)", "None"))
    repo.autopr("create")
    (pull,) = github.pulls
    assert pull["draft"]
    assert pull["body"].startswith("> [!WARNING]\n> **This change is untested:**")

    pull["state"] = "closed"
    on_github(github, "branch", "-D", BRANCH)
    assert "which is closed" in repo.autopr("create").stdout
    assert (len(github.pulls), github.tip(BRANCH)) == (1, None)


def test_a_failed_rerun_leaves_the_earlier_fix(solve, repo):
    solve()
    solve(reply="No edits.", code=1)
    assert "+    return round(" in repo.autopr("diff", "1").stdout


def test_a_public_issue_is_solved_with_no_login(solve, repo, github):
    github.public = True
    repo.env["GH_TOKEN"] = ""
    assert "+    return round(" in solve().stdout
