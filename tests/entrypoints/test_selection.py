"""A plain `create` publishes the proposal that was shown last, for the checked-out branch."""

import json
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.rig import cart
from tests.rig.mcp import connected


@pytest.fixture
def project(repo, github, model):
    cart.set_up_project(repo, github, model, "true")
    github.add_issue("Another total is wrong", cart.BODY)
    return repo


def list_published_branches(github):
    return [pull["head"]["ref"] for pull in github.pulls]


@pytest.mark.parametrize("flags", [(), ("--out", "../out")], ids=["default", "shared --out"])
def test_diff_selects_the_fix_to_publish(project, github, flags):
    project.autopr("solve", "1", *flags)
    project.autopr("solve", "2", *flags)
    assert "Closes #1" in project.autopr("diff", "1").stdout
    project.autopr("create")
    assert list_published_branches(github) == ["autopr/issue-1"]


def test_mcp_diff_selects_the_fix_to_publish(project, github):
    from entrypoints.mcp.tools import server

    project.autopr("solve", "1")
    with patch.dict(os.environ, project.env, clear=True), connected(server) as mcp:
        mcp("solve", issue="2", folder=str(project.path))
        mcp("diff", issue="1", folder=str(project.path))
    project.autopr("create")
    assert list_published_branches(github) == ["autopr/issue-1"]


@pytest.mark.parametrize("command", [("generate", "--no-model"), ("solve", "1")], ids=["branch", "fix"])
def test_a_proposal_of_another_branch_is_an_error(project, github, command):
    project.branch("feat: private work", name="private").autopr(*command)
    project.git("switch", "main")

    for name in ("diff", "create"):
        error = project.autopr(name, code=2).stderr
        assert "belongs to private, but main is checked out" in error
        assert "autopr create --from" in error
    assert (github.writes, github.tip("private")) == ([], None)


def test_each_branch_has_its_own_proposal(project, github):
    project.branch("feat: public work", name="public").autopr("generate", "--no-model")
    project.branch("feat: private work", name="private").autopr("generate", "--no-model")
    project.git("switch", "public")
    project.autopr("create")
    assert (list_published_branches(github), github.tip("private")) == (["public"], None)


def test_a_branch_named_with_head_is_published_from_where_it_was_shown(project, github):
    project.branch("feat: public work", name="public").git("switch", "main")
    project.autopr("generate", "--no-model", "--head", "public")
    project.autopr("create")
    assert list_published_branches(github) == ["public"]


def test_a_batch_selects_nothing(project, github):
    project.write({"../list": "2\n"})
    project.autopr("solve", "1")
    project.autopr("batch", "../list")
    project.autopr("create")
    assert list_published_branches(github) == ["autopr/issue-1"]


def test_a_failed_run_does_not_fall_back_to_another_issue(project, github, model):
    project.autopr("solve", "1")
    model.script = [cart.plan(confidence="low", questions=["Which total?"])]
    project.autopr("solve", "2", code=1)
    assert "Which total?" in project.autopr("create", code=1).stderr
    assert github.writes == []


def test_a_directory_that_another_clone_has_overwritten_is_an_error(project, github):
    project.branch("feat: public work", name="public").generate("--no-model")
    other_clone = project.clone("other", project.path).branch("feat: private work", name="private")
    other_clone.generate("--no-model", "--base", "main")
    assert "Another run has replaced the proposal" in project.autopr("create", code=2).stderr
    assert github.writes == []


def test_a_pointer_in_the_format_of_0_2_0_is_read_and_checked(project, github):
    project.branch("feat: private work", name="private")
    directory = Path(json.loads(project.autopr("generate", "--no-model", "--json").stdout)["folder"])
    for pointer in directory.parent.glob("*.json"):
        pointer.unlink()
    (directory.parent / "latest.path").write_text(str(directory))

    project.git("switch", "main")
    assert "belongs to private" in project.autopr("create", code=2).stderr
    project.git("switch", "private")
    project.autopr("create")
    assert list_published_branches(github) == ["private"]


def test_create_looks_in_the_cache_directory_that_the_env_file_sets(project, github, tmp_path):
    project.write({"../env": f"AUTOPR_CACHE_DIR={tmp_path}/cache\n"})
    project.branch("feat: public work", name="public").autopr(
        "generate", "--no-model", "--env-file", "../env"
    )
    project.autopr("create", "--env-file", "../env")
    assert list_published_branches(github) == ["public"]
