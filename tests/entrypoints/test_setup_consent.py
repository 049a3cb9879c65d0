"""`setup_command` runs on code that the user did not check out only with their consent."""

import json
import os
from unittest.mock import patch

import pytest

from tests.rig import cart
from tests.rig.mcp import connected
from tests.rig.review import PULL, Reviews
from tests.rig.serving import servers

QUESTION = "with the network on:"
BRANCH = "contributed"


@pytest.fixture
def marker(repo, github, model, tmp_path):
    """The file that the set-up command creates. `repo` has fetched BRANCH, and has never checked it out."""
    path = tmp_path / "setup-ran"
    repo.commit("Add the cart", cart.FILES | {".github/autopr.toml": f'setup_command = "touch {path}"'})
    repo.git("push", "direct", "main")
    contributor = repo.clone("contributor", github.root / "o/r.git").branch("Add a part", name=BRANCH)
    contributor.git("push", "origin", BRANCH)
    repo.git("fetch", str(github.root / "o/r.git"), "refs/heads/*:refs/remotes/origin/*")
    github.add_issue(cart.TITLE, cart.BODY)
    repo.env |= model.env(cart.by_stage(cart.FIX + cart.REGRESSION_TEST))
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": "true"}
    return path


@pytest.mark.parametrize("source", ["file", "variable"])
@pytest.mark.parametrize(("answer", "is_expected_to_run"), [("", False), ("y\n", True)])
def test_revise_asks_even_with_yes(repo, github, marker, source, answer, is_expected_to_run):
    Reviews(github).note("Round it.")
    github.add_pull(BRANCH, title="Add a part", body="A part.")
    if source == "variable":
        repo.env["AUTOPR_SETUP_COMMAND"] = f"true > {marker}"

    result = repo.autopr("revise", PULL, "--yes", stdin=answer)

    assert f"pull request #{PULL} would be set up with this, {QUESTION}" in result.stderr
    assert marker.exists() == is_expected_to_run


def test_the_users_own_command_needs_consent_in_another_repository(repo, github, marker):
    repo.git("push", str(github.add_repository("them/cart")), "main")
    repo.env["AUTOPR_SETUP_COMMAND"] = f"true > {marker}"

    assert QUESTION in repo.autopr("solve", "them/cart#1").stderr
    with servers(repo) as serve:
        server = serve()
        server.wait(server.start(repo="them/cart"), "needs_consent")
    assert not marker.exists()


def test_a_base_needs_consent_until_it_has_been_checked_out(repo, marker):
    assert QUESTION in repo.autopr("solve", "1", "--base", BRANCH).stderr
    assert not marker.exists()

    repo.git("switch", BRANCH)
    repo.git("switch", "main")
    assert QUESTION not in repo.autopr("solve", "1", "--base", BRANCH).stderr
    assert marker.exists()


def test_the_default_branch_needs_no_consent(repo, github, marker):
    repo.git("push", "direct", f"origin/{BRANCH}:main")
    repo.git("fetch", str(github.root / "o/r.git"), "main:refs/remotes/origin/main")
    assert QUESTION not in repo.autopr("solve", "1", "--base", "main").stderr
    assert marker.exists()


@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_base_given_through_mcp_needs_consent(repo, marker, is_accepted):
    from mcp.types import ElicitResult

    from entrypoints.mcp.tools import server

    questions = []

    async def answer_question(_, question):
        questions.append(question.message)
        return ElicitResult(action="accept", content={"run": is_accepted})

    with (
        patch.dict(os.environ, repo.env, clear=True),
        connected(server, elicitation_callback=answer_question) as mcp,
    ):
        mcp("solve", issue="1", folder=str(repo.path), base=BRANCH)

    assert [BRANCH in question for question in questions] == [True]
    assert marker.exists() == is_accepted


def test_eval_asks_about_the_users_own_command(repo, github, marker, tmp_path):
    instance = {
        "instance_id": "cart-1",
        "repo": "o/r",
        "base_commit": repo.git("rev-parse", f"origin/{BRANCH}"),
        "problem_statement": cart.TITLE,
    }
    repo.write({"../instances.jsonl": json.dumps(instance)})
    repo.env["AUTOPR_SETUP_COMMAND"] = f"true > {marker}"

    assert "were not allowed" in repo.autopr("eval", "../instances.jsonl", code=2).stderr
    assert not marker.exists()
    repo.autopr("eval", "../instances.jsonl", stdin="y\n")
    assert marker.exists()
