"""A clone with a branch, an issue and a reviewed pull request, on a stand-in GitHub."""

import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.rig import cart
from tests.rig.git_data import GitData
from tests.rig.github import FakeGitHub
from tests.rig.model import ScriptedModel
from tests.rig.processes import command_of, descendants, held_megabytes
from tests.rig.repo import OFFLINE_PIP, PROJECT, Repo
from tests.rig.repository_settings import RepositorySettings
from tests.rig.review import Reviews
from tests.rig.server import serving


@contextmanager
def staged(source, commits):
    """Yields the clone, on main; GitHub; and the model."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        github, model = FakeGitHub(folder), ScriptedModel()
        github.url, model.url = (stack.enter_context(serving(fake)) for fake in (github, model))
        github.more_routes |= GitData(github).routes()
        RepositorySettings(github)
        Reviews(github).note("Use three decimals.")
        github.add_issue(cart.TITLE, cart.BODY)
        env = {"PATH": f"{PROJECT / '.tools/bin'}:{os.environ['PATH']}", "HOME": str(folder), **OFFLINE_PIP}
        env |= {"GH_TELEMETRY": "false", "DOCKER_HOST": f"unix://{folder}/none.sock", **github.env()}

        repo = Repo(folder / "o", env)
        repo.path.mkdir()
        repo = repo.clone("repo", source.resolve(), "--shared", "--no-checkout")
        repo.git("remote", "remove", "origin")
        repo.git("branch", "ai/work")
        repo.git("switch", "--force", "-C", "main", f"HEAD~{commits}")
        repo.commit("Add the cart", cart.FILES)
        repo.git("clone", "--bare", "--shared", ".", str(folder / "o/r.git"))
        repo.git("remote", "add", "origin", f"{github.url}/o/r.git")
        repo.git("fetch", str(folder / "o/r.git"), "refs/heads/*:refs/remotes/origin/*")
        repo.git("remote", "set-head", "origin", "main")
        yield repo, github, model


def run(repo, command, env=None, codes=(0,)):
    done = subprocess.run(
        [*map(str, command)],
        cwd=repo.path,
        env=repo.env | (env or {}),
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode in codes, done.stdout + done.stderr


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def megabytes(work):
    """Of the program that `work` starts or asks, with all below it. Watching slows it, so it is not timed."""
    with ThreadPoolExecutor() as pool:
        working, peak = pool.submit(work), 0
        while True:
            peak = max([peak, *(held_megabytes(pid) for pid in descendants(os.getpid()) if _is_ours(pid))])
            if not wait([working], 0.01).not_done:
                working.result()
                return peak


def _is_ours(pid):
    return bool(re.search(r"bin/autopr |-m entrypoints\.action", command_of(pid)))
