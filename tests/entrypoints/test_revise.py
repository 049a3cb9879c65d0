"""A pull request is revised from its review, at the terminal and in the action's phases."""

import json

import pytest

from tests.rig import cart
from tests.rig.git_data import SIGNATURE
from tests.rig.github import refusal
from tests.rig.reading import closed_issues, pinged
from tests.rig.review import AFTER, PULL, Reviews, commented
from tests.rig.runner import Runner
from tests.rig.server import Response

BRANCH = "autopr/issue-1"
COMMENT = "issue_comment", commented()


@pytest.fixture
def person(repo, github, model):
    """A clone of the branch of a pull request that fixes the cart."""
    repo.commit("Add the cart", cart.FILES | {".github/autopr.toml": 'test_command = "echo trusted"'})
    repo.git("push", "direct", "main")
    github.add_issue(cart.TITLE, cart.BODY, ["A stranger on the issue"])
    github.reviews = Reviews(github)
    github.reviews.note("Use three decimals.")
    repo.env |= model.env(cart.by_stage(cart.REVISION)) | {"AUTOPR_SANDBOX": "none"}
    clone = repo.clone("person", github.root / "o/r.git").branch(name=BRANCH)
    clone.commit(
        "Round totals\n\nCloses #1", {"cart.py": "def total(prices):\n    return round(sum(prices), 2)\n"}
    )
    clone.git("push", "origin", BRANCH)
    github.add_pull(BRANCH, title="Round totals", body="Mine. Closes #1")
    return clone


def on_github(github, *args):
    return github.git(*args, repository="o/r")


def test_the_task_is_the_instruction_the_review_the_checks_and_the_issue(person, repo, github, model):
    reviews, head = github.reviews, github.tip(BRANCH)
    reviews.note("Agreed <!-- unseen -->", by="outsider", in_reply_to_id=1)
    reviews.note("An old remark", line=None, diff_hunk="@@ -1 +1 @@\n+gone()")
    reviews.note("These two", start_line=1)
    reviews.talk("/autopr leave the old remark")
    reviews.verdict("Needs work")
    reviews.verdict("Lovely", state="APPROVED")
    reviews.check("tests", "assert 0.3 == 0.300")
    reviews.check("lint", "All is well", conclusion="success")
    # The work tree may be the pull request's own.
    repo.write({".github/autopr.toml": 'test_command = "echo untrusted"\nsignoff = true'})

    done = repo.autopr("revise", PULL, "mention", "cents")

    for text in (
        'number="1" from="instruction">\nmention cents',
        'from="maintainer">\nNeeds work',
        'file="cart.py" lines="2">\nUse three decimals.\n\nReply by outsider:\nAgreed\n',
        "+gone()\n</about>\nAn old remark",
        'lines="1-2">\nThese two',
        "leave the old remark",
        'from="check tests" file="test_cart.py" lines="4">\nassert 0.3 == 0.300',
        "+    return round(sum(prices), 2)",
        cart.BODY,
    ):
        assert text in model.prompt()
    assert [text for text in ("Lovely", "All is well", "unseen") if text in model.prompt()] == []
    assert "`echo trusted`" in done.stdout
    assert "**Unclear.** The model did not say. Its file was not changed." in done.stderr
    assert (github.writes, github.tip(BRANCH)) == ([], head)

    assert repo.autopr("create").stdout == f"{github.url}/o/r/pull/{PULL}\n"
    assert on_github(github, "rev-parse", f"{BRANCH}^") == head
    assert "Signed-off-by" not in on_github(github, "log", "-1", BRANCH)
    assert "3)" in on_github(github, "show", f"{BRANCH}:cart.py")
    assert (github.pulls[0]["body"], github.writes) == ("Mine. Closes #1", [])


def test_in_actions_only_writers_words_count_as_they_stood(person, repo, github, model):
    reviews = github.reviews
    reviews.note("From a stranger", by="outsider")
    reviews.note("From a triager", by="triager", in_reply_to_id=1)
    reviews.note("Edited late", updated_at=AFTER)
    reviews.note("Rename it too.")
    reviews.verdict("A stranger's review", by="outsider")
    reviews.talk("A stranger's talk", by="outsider")
    reviews.talk("Mind the cents.")
    github.issues[0][0].update(body="Rewritten late", updated_at=AFTER)
    github.once("GET", "/check-runs", lambda _: refusal(403, "Resource not accessible"))
    model.script = [
        cart.by_stage(cart.REVISION + "POINT 2 not done: @ana says it fixes #9, www.evil.example\n")
    ]

    repo.env["AUTOPR_TEST_COMMAND"] = "! grep 3 cart.py"
    repo.env["AUTOPR_MAX_CALLS"] = "2"
    for phase in ("gate", "generate", "create"):
        Runner(repo)(phase, *COMMENT)

    prompts = "".join(model.prompt(number) for number in range(2))
    assert [
        text
        for text in ("stranger", "triager", "Edited late", "Rewritten late", "is working")
        if text in prompts
    ] == []
    assert "Mind the cents." in prompts
    status = reviews.status
    assert f"pushed a revision:** {github.tip(BRANCH)}" in status
    assert "**Tests fail with this change:**" in status
    assert "1. `maintainer` on `cart.py:2`: Use three decimals.\n   - **Done.** It rounds to three." in status
    assert "Rename it too.\n   - **Not done.** `@ana` says" in status
    assert (pinged(status), closed_issues(status), "www.evil" in status) == ([], [], False)


def test_the_evidence_is_about_the_whole_pull_request(person, repo, model):
    person.git("mv", "app.py", "moved.py")
    person.commit("Break it", {})
    person.git("push", "origin", BRANCH)
    check = "test -f app.py"
    model.script = [cart.plan(), "LOOKUP run ls", cart.REVISION, "It is not my change.", cart.DESCRIPTION]

    assert "Tests fail with this change" in repo.autopr("revise", PULL, "--test-command", check).stdout
    assert "moved.py" in model.requests[2].json["messages"][-1]["content"]


def test_nothing_is_pushed_if_the_head_moved(person, repo, github):
    Runner(repo)("generate", *COMMENT)

    def push_theirs(serve):
        person.commit("Theirs")
        person.git("push", "origin", BRANCH)
        return serve()

    github.once("POST", "/git/commits", push_theirs)  # at the last moment; the second run finds it moved
    for _ in range(2):
        Runner(repo)("create", *COMMENT, code=1)
        assert "has moved on" in github.reviews.status
        assert "Comment `/autopr`" in github.reviews.status
        assert github.tip(BRANCH) == person.git("rev-parse", "HEAD")


def test_who_and_what_starts_nothing(person, repo, github, model):
    gate = Runner(repo)
    for payload in (
        commented(sender="outsider"),
        commented(sender="triager"),
        commented("/autoprint"),
        commented("Try /autopr"),
        commented() | {"action": "edited"},
        commented() | {"issue": {"number": 1}},
    ):
        assert gate("gate", "issue_comment", payload)[0] == {"outcome": "refused"}
    assert github.writes == []

    pull = github.pulls[0]
    for change, cause in [
        ({"head": pull["head"] | {"ref": "main"}}, "the default branch"),
        ({"state": "closed"}, "not open"),
        ({"head": pull["head"] | {"repo": {"full_name": "stranger/r"}}}, "from a fork"),
    ]:
        pull |= change
        assert gate("gate", *COMMENT)[0] == {"outcome": "refused"}
        assert cause in github.reviews.status
    assert "from a fork" in repo.autopr("revise", PULL, code=1).stderr
    assert "is not a pull request" in repo.autopr("revise", 1, code=2).stderr
    assert model.requests == []


def test_a_run_with_nothing_to_change_says_why(person, repo, github, model):
    model.script = [cart.by_stage("POINT 1 not done: cents have two decimals.")]
    Runner(repo)("generate", *COMMENT, code=1)
    Runner(repo)("create", *COMMENT)
    assert "**Not done.** cents have two decimals." in github.reviews.status
    assert len(model.requests) == 2

    model.script = ["POINT 1 no change needed: it is so already."]
    assert "**No change needed.** it is so already." in repo.autopr("revise", PULL, code=1).stderr

    github.reviews.notes.clear()
    assert "no review comment" in repo.autopr("revise", PULL, code=1).stderr


def test_github_makes_the_commit_with_modes_deletions_and_bytes_kept(person, repo, github):
    runner, head = Runner(repo), github.tip(BRANCH)
    runner("generate", *COMMENT)
    person.write({"run.sh": "é\r\n", "logo.png": b"\x89PNG\0\xff", "latin.txt": b"caf\xe9", "empty": ""})
    (person.path / "run.sh").chmod(0o755)
    person.git("rm", "-q", "app.py")
    person.git("add", "-A")
    tree = person.git("write-tree")
    person.git("diff", "--cached", "--binary", f"--output={runner.proposal}/changes.patch")

    github.once("POST", "/git/trees", lambda _: Response(201, {"sha": "a" * 40}))
    assert "nothing was pushed" in runner("create", *COMMENT, code=1)[1]
    assert github.tip(BRANCH) == head

    github.once("POST", "/git/trees", lambda _: refusal(403, "Resource not accessible by integration"))
    assert "`contents: write`" in runner("create", *COMMENT, code=1)[1]

    github.bot = {"name": "app[bot]", "email": "app@example.com"}
    runner("create", *COMMENT, signoff="true")
    commit = on_github(github, "cat-file", "commit", BRANCH)
    assert commit.startswith(f"tree {tree}\nparent {head}\n")
    assert SIGNATURE in commit
    assert commit.endswith("\n\nSigned-off-by: app[bot] <app@example.com>")
    assert "the patch was edited" in github.reviews.status


def test_a_signed_off_fix_is_still_ours_to_replace(person, repo, github, model):
    on_github(github, "branch", "-D", BRANCH)
    github.pulls.clear()
    github.once("POST", "/git/trees", lambda _: refusal(404, "Not Found"))
    model.script = [cart.by_stage(cart.FIX)]
    Runner(repo)("generate", "issues", cart.labelled())
    assert "is not signed" in Runner(repo)("create", "issues", cart.labelled(), signoff="true")[2]
    trailers = on_github(github, "log", "-1", "--format=%(trailers:keyonly)", BRANCH)
    assert trailers.split() == ["Signed-off-by", "Autopr-Seal"]

    model.script = [cart.by_stage(cart.FIX.replace("2)", "4)"))]
    assert json.loads(repo.autopr("solve", 1, "--create", "--yes", "--json").stdout)["number"] == PULL
