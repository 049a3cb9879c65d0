import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.rig import openapi
from tests.rig.git_data import GitData
from tests.rig.github import FakeGitHub
from tests.rig.model import ScriptedModel
from tests.rig.repo import Repo
from tests.rig.server import serving

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=300)
settings.register_profile("long", database=None, deadline=None, max_examples=50_000)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--skip-nothing", action="store_true", help="fail a test whose program is missing")
    parser.addoption("--every-fault", action="store_true", help="inject each kind of fault at each call")


@pytest.fixture
def need(request):
    def check(*names):
        for name in names:
            if not (shutil.which(name) if isinstance(name, str) else name.exists()):
                stop = pytest.fail if request.config.getoption("--skip-nothing") else pytest.skip
                stop(f"needs {Path(name).name}; .ci/run installs it")

    return check


@pytest.fixture
def repo(tmp_path):
    """One commit on main, in an environment that holds nothing of this machine's user."""
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path / "home"),
        "TMPDIR": str(tmp_path / "tmp"),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GH_TELEMETRY": "false",
        "GH_NO_UPDATE_NOTIFIER": "1",
    }
    for name in ("home", "repo", "tmp"):
        (tmp_path / name).mkdir()
    repository = Repo(tmp_path / "repo", env)
    repository.git("init", "-b", "main")
    repository.commit("Start", {"app.py": "x = 0\n"})
    return repository


@pytest.fixture
def model():
    scripted = ScriptedModel()
    with serving(scripted) as scripted.url:
        yield scripted


@pytest.fixture
def github(repo, tmp_path, need):
    """Makes `repo` a clone of o/r. The test's own pushes go to the remote `direct`, which needs no token."""
    need("gh")
    (tmp_path / "github").mkdir()
    fake = FakeGitHub(tmp_path / "github")
    with serving(fake) as fake.url:
        fake.more_routes |= GitData(fake).routes()
        repo.env |= fake.env()
        repo.git("remote", "add", "origin", f"{fake.url}/o/r.git")
        repo.git("remote", "add", "direct", str(fake.add_repository("o/r")))
        repo.git("push", "direct", "main")
        yield fake
    if openapi.DESCRIPTION.exists():
        assert openapi.disagreements(fake.exchanges) == []
