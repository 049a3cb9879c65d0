"""A batch that 0.2.0 finished is reused. tests/stored/0.2.0 holds that release's output for one issue."""

import json
import shutil
import stat

import pytest

from autopr_shell.subjects import issue_key
from tests.rig import cart
from tests.rig.repo import PROJECT

STORED_DIRECTORY = PROJECT / "tests/stored/0.2.0"
COMMIT_DATE = "2025-01-01T00:00:00Z"


@pytest.fixture
def issue_directory(repo):
    """Recreate the stored batch's commit and settings, and return the copy of its output."""
    repo.env |= {"GIT_AUTHOR_DATE": COMMIT_DATE, "GIT_COMMITTER_DATE": COMMIT_DATE}
    repo.git("rm", "app.py")
    repo.git("update-ref", "-d", "HEAD")
    repo.commit("Add the cart", cart.FILES)
    repo.write({"../issue.txt": cart.TITLE, "../list": "issue.txt\n"})
    shutil.copy(STORED_DIRECTORY / "replies.json", repo.path.parent)
    repo.env["AUTOPR_REPLAY"] = "../replies.json"
    repo.env["AUTOPR_SANDBOX"] = "none"
    repo.env["AUTOPR_TEST_COMMAND"] = "python -m pytest -q"
    directory = repo.out / issue_key("../issue.txt", repo.path)
    shutil.copytree(STORED_DIRECTORY, directory)
    directory.chmod(0o755)
    return directory


def run_batch(repo, **env):
    result = repo.autopr("batch", "../list", "--out", repo.out, "--json", **env)
    return json.loads(result.stdout)["issues"][0]


def test_a_finished_batch_is_reused_and_becomes_private(repo, issue_directory):
    row = run_batch(repo)

    assert (row["reused"], row["outcome"], row["tests"]) == (True, "proposed", "passed")
    assert "+    return round(sum(prices), 2)" in repo.autopr("diff", "../issue.txt").stdout
    assert stat.S_IMODE(issue_directory.stat().st_mode) == 0o700


@pytest.mark.parametrize("env", [{"AUTOPR_SANDBOX_COPY": "generated"}, {"AUTOPR_MAX_CALLS": "9"}])
def test_a_changed_setting_invalidates_the_result(repo, issue_directory, env):
    assert not run_batch(repo, **env)["reused"]
