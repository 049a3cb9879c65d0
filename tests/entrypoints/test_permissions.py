"""Stored runs are inaccessible to other users, whatever the umask."""

import stat
from pathlib import Path

import pytest

from tests.rig import cart
from tests.rig.runner import Runner
from tests.rig.serving import servers


@pytest.fixture
def cache(repo, github, model):
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    github.add_issue(cart.TITLE, cart.BODY)
    repo.env |= model.env(cart.by_stage(cart.FIX + cart.REGRESSION_TEST))
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": "true"}
    return Path(repo.env["HOME"], ".cache/autopr")


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def list_accessible_paths(directory):
    """Return the paths with group or other permissions. git chooses the modes inside a clone."""
    paths = [directory, *directory.rglob("*")]
    return [path for path in paths if get_mode(path) & 0o077 and ".git/" not in str(path)]


def test_every_stored_file_is_private(repo, github, cache):
    repo.git("push", str(github.add_repository("them/cart")), "main")
    repo.write({"../list": "them/cart#1\n"})
    repo.autopr("solve", "1")
    repo.autopr("batch", "../list", "--out", repo.out)
    repo.branch("feat: add a part").autopr("run")
    with servers(repo) as serve:
        serve()
        assert list_accessible_paths(cache) == []

    assert list_accessible_paths(repo.out) == []
    names = {path.name for path in [*cache.rglob("*"), *repo.out.rglob("*")]}
    assert names >= {"transcript.json", "changes.patch", "result.json", "runs.sqlite3", "cart.git"}


@pytest.mark.parametrize(("other_files", "expected_mode"), [({}, 0o700), ({"notes.txt": "x"}, 0o755)])
def test_an_existing_cache_becomes_private(repo, tmp_path, other_files, expected_mode):
    directory = tmp_path / "cache"
    files = {"proposals/old/transcript.json": "{}", "answers/old.json": "{}"} | other_files
    repo.write({directory / name: text for name, text in files.items()})
    for path in [directory, *directory.iterdir()]:
        path.chmod(0o755)

    repo.branch("feat: add a part").autopr("generate", AUTOPR_CACHE_DIR=directory)

    assert get_mode(directory) == expected_mode
    assert [get_mode(directory / name) for name in ("proposals", "answers")] == [0o700, 0o700]


def test_an_existing_output_directory_keeps_its_mode(repo):
    repo.out.mkdir()
    repo.out.chmod(0o755)
    repo.branch("feat: add a part").generate()
    assert list_accessible_paths(repo.out) == [repo.out]


def test_the_actions_artifacts_are_private_and_readable_by_the_job(repo, github, cache):
    runner = Runner(repo)
    for phase in ("gate", "generate", "create"):
        runner(phase, "issues", cart.labelled())

    assert len(github.pulls) == 1
    assert get_mode(runner.temp / "autopr-transcript/transcript.json") == 0o600
    assert list_accessible_paths(runner.proposal) == []


def test_workflows_are_written_with_the_umask(repo, github):
    repo.autopr("init", "--action", "o/autopr@v1")
    assert get_mode(repo.path / ".github/workflows/autopr.yml") == get_mode(repo.path / "app.py")
