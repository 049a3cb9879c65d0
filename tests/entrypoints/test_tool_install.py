"""autopr as the README's command installs it, with the newest and with the oldest allowed dependencies.

Installing needs the network and the tests have none, so `scripts/install-tool` does it beforehand.
"""

import json
import os
import re
import tomllib
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.rig import cart, launcher
from tests.rig import repo as repo_module
from tests.rig.mcp import connected
from tests.rig.model import completion
from tests.rig.repo import PROJECT
from tests.rig.repository_settings import RepositorySettings
from tests.rig.serving import Server

INSTALL_COMMAND = "uv tool install '.[serve,mcp]'"


@pytest.fixture(params=["highest", "lowest-direct"])
def installation(request, need):
    directory = Path(os.environ.get("TOOL_INSTALL_DIR", PROJECT / ".tools"), request.param)
    need(directory / "bin/autopr", "bwrap")
    assert not directory.is_relative_to(PROJECT)
    return directory


@pytest.fixture
def autopr(installation, repo, github, monkeypatch):
    """Return a function that runs the installed command in a project with a bug and an issue about it."""
    monkeypatch.setattr(repo_module, "AUTOPR", installation / "bin/autopr")
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    repo.env["AUTOPR_TEST_COMMAND"] = cart.TEST_COMMAND
    github.add_issue(cart.TITLE, cart.BODY)
    return lambda *args, **env: repo.autopr(*args, cold=True, **env)


def test_the_script_runs_the_readmes_command():
    for path in ("README.md", "scripts/install-tool"):
        assert re.search(rf"(?m)^ *{re.escape(INSTALL_COMMAND)} *(#|$)", (PROJECT / path).read_text())


@pytest.mark.parametrize("installation", ["lowest-direct"], indirect=True)
def test_each_lower_bound_is_the_version_under_test(installation):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    [site_packages] = installation.glob("autopr/lib/*/site-packages")
    versions = {canonicalize_name(each.name): each.version for each in distributions(path=[site_packages])}
    for requirement in map(Requirement, [*project["dependencies"], *extras["serve"], *extras["mcp"]]):
        [lower_bound] = (each.version for each in requirement.specifier if each.operator == ">=")
        assert Version(versions[requirement.name]) == Version(lower_bound), requirement


def test_generate_describes_a_branch(autopr, repo, model):
    repo.branch("feat: add a discount")
    assert "feat: add a discount" in autopr("generate").stdout
    assert "The model wrote this." in autopr("generate", **model.env()).stdout


def test_solve_gives_a_ready_fix_that_create_publishes(autopr, repo, github, model):
    repo.write({"../env": "AUTOPR_PROTECTED_PATHS=db/**/*.sql\n"})
    model_env = model.env(cart.by_stage(cart.FIX + cart.REGRESSION_TEST))
    autopr("solve", 1, "--out", repo.out, "--env-file", "../env", **model_env)

    metadata = json.loads((repo.out / "proposal.json").read_text())
    evidence = metadata["evidence"]
    assert (metadata["outcome"], metadata["draft"]) == ("proposed", False)
    assert (evidence["verdict"], evidence["regression"]) == ("passed", "proven")
    assert evidence["sandbox"] == "bwrap"

    autopr("create", "--from", repo.out)
    assert [pull["draft"] for pull in github.pulls] == [False]


def test_doctor_passes_every_check(autopr, repo, github, model):
    autopr("init", "--action", "o/autopr@v1", "--app")
    repo.commit("Add the workflows", {})
    repo.git("push", "direct", "main")
    RepositorySettings(github)
    model_env = model.env(lambda request: completion("ok", len(request.body) // 4))

    checks = json.loads(autopr("doctor", "--json", **model_env).stdout)["checks"]

    assert {check["status"] for check in checks} == {"passed"}
    assert {"sandbox", "tests", "model"} <= {check["name"] for check in checks}


def test_the_mcp_extra_answers_a_call(autopr, installation, repo):
    from mcp import StdioServerParameters

    command = str(installation / "bin/autopr")
    with connected(StdioServerParameters(command=command, args=["mcp"], env=repo.env, cwd=repo.path)) as mcp:
        assert mcp("fetch_issue", issue=1)["title"] == cart.TITLE


def test_the_serve_extra_answers_a_request(autopr, installation, repo):
    program = installation / "bin/autopr"
    started = launcher.start(["serve", "--port", "0"], repo.path, repo.env, cold=True, program=program)
    server = Server(started, None)
    try:
        assert server.get("/issue", name="1")["title"] == cart.TITLE
        assert "/run" in server.get("/openapi.json")["paths"]
    finally:
        assert "Traceback" not in server.stop().stderr
