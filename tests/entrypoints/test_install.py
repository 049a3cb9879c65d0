"""autopr installed outside its checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.rig.repo import OFFLINE_PIP, PROJECT, Repo


@pytest.fixture
def source(repo, tmp_path):
    """A repository holding this project as it stands, committed or not."""
    copy = Repo(tmp_path / "source", repo.env)
    for part in ("src", "prompts"):
        shutil.copytree(PROJECT / part, copy.path / part, ignore=shutil.ignore_patterns("__pycache__"))
    copy.git("init", "-b", "main")
    copy.commit("All", {name: (PROJECT / name).read_bytes() for name in ("pyproject.toml", "README.md")})
    return copy


def install(repo, requirement):
    """Returns a function that runs the installed command in `repo`."""
    venv = repo.path.parent / "venv"
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-compile"]
    for command in ([sys.executable, "-m", "venv", "--without-pip", venv], [*pip, requirement]):
        subprocess.run(command, env=repo.env | OFFLINE_PIP, check=True)
    return lambda *args, **env: subprocess.run(
        [venv / "bin/autopr", *args], cwd=repo.path, env=repo.env | env, capture_output=True, text=True
    )


def test_from_a_wheel_it_has_its_prompts_and_guesses_no_owner(repo, source, model):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source.path, check=True)
    autopr = install(repo, next(source.path.glob("dist/*.whl")))
    repo.branch("fix: one", "fix: two")

    assert "The model wrote this." in autopr("generate", **model.env()).stdout
    refused = autopr("init")
    assert (refused.returncode, "name no commit" in refused.stderr) == (2, True)
    assert "Self-test: passed" in autopr("eval", "--self-test").stdout


def test_from_a_git_url_it_runs_and_pins_the_action_to_that_commit(repo, source, model):
    url = "https://github.com/someone/autopr"
    repo.git("config", "--global", f"url.file://{source.path}.insteadOf", url)
    autopr = install(repo, f"git+{url}")
    repo.branch("fix: one", "fix: two")

    assert "The model wrote this." in autopr("generate", **model.env()).stdout
    assert autopr("init").returncode == 0
    pinned = f"uses: someone/autopr@{source.git('rev-parse', 'HEAD')}\n"
    assert pinned in (repo.path / ".github/workflows/autopr.yml").read_text()
