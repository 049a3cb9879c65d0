import pytest

from autopr_core.errors.git import GitTimedOut
from autopr_shell.failure import Failed
from autopr_shell.git import Git

ENDLESS = ("-c", "alias.wait=!sleep 5 >/dev/null 2>&1", "wait")


def stream(git, *args):
    with git.stream(*args) as output:
        return output.read()


@pytest.mark.parametrize("call", [Git.run, stream])
def test_git_is_stopped_at_its_timeout(repo, call):
    with pytest.raises(Failed) as failed:
        call(Git(repo.path, timeout=0.2), *ENDLESS)
    assert isinstance(failed.value.problem, GitTimedOut)


@pytest.mark.parametrize("call", [Git.run, Git.ask, stream])
def test_a_failure_carries_gits_words(repo, call):
    with pytest.raises(Failed, match="git cat-file failed: fatal: Not a valid object name nope"):
        call(Git(repo.path), "cat-file", "-p", "nope")


def test_our_configuration_adds_to_the_environments(repo, monkeypatch):
    for name, value in {"COUNT": "1", "KEY_0": "x.theirs", "VALUE_0": "1"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    git = Git(repo.path).configured(("x.ours", "2"))
    assert git.ask("config", "--get-regexp", r"^x\.") == "x.theirs 1\nx.ours 2"
