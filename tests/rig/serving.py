"""A running `autopr serve`, a client for it, and a model that can work for several runs at once."""

import json
import os
import re
import signal
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.rig import cart, launcher
from tests.rig.processes import until

TOKEN = "marker-serve-token"


def replaying(folder, *replies):
    """For a test that is not about the model: a worker that loads no client starts a second sooner."""
    transcript = {"format_version": 1, "exchanges": [{"reply": reply} for reply in replies]}
    (folder / "replay.json").write_text(json.dumps(transcript))
    return {"AUTOPR_REPLAY": folder / "replay.json"}


class Server:
    def __init__(self, started, token):
        self.started = started
        printed = Path(started.folder.name, "out")
        until(lambda: "API token" in printed.read_text() or not started.process.is_alive())
        assert started.process.is_alive(), started.finish().stderr
        self.printed = printed.read_text()
        self.link, self.url = re.search(r"((http://[\d.:]+)/\S+)", self.printed).groups()
        self.token = token or re.search(r"API token: (\S+)", self.printed)[1]
        self.client = self.visitor(Authorization=f"Bearer {self.token}")

    def visitor(self, **headers):
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)

    def get(self, path, code=200, **query):
        return _checked(self.client.get(path, params=query), code)

    def post(self, path, code=200, **body):
        return _checked(self.client.post(path, json=body or None), code)

    def start(self, number=1, repo="o/r"):
        return self.post("/run", repo=repo, issue_number=number)["run_id"]

    def status(self, run):
        return self.get(f"/status/{run}")

    def wait(self, run, state):
        def arrived():
            status = self.status(run)
            assert status["state"] == state or status["status"] != "failed", status["errors"]
            return status["state"] == state and status

        return until(arrived)

    def stop(self, how=signal.SIGTERM):
        self.client.close()
        os.kill(self.started.pid, how)
        return self.started.finish(60)


def _checked(response, code):
    assert response.status_code == code, response.text
    return response.json()


@contextmanager
def servers(repo):
    """Yields a function that starts one. Those that the test leaves running must stop cleanly."""
    running = []

    def serve(*flags, where=None, cold=False, **env):
        env = repo.env | {"AUTOPR_SERVE_TOKEN": TOKEN} | env
        started = launcher.start(["serve", "--port", "0", *flags], where or repo.path, env, cold=cold)
        running.append(Server(started, env["AUTOPR_SERVE_TOKEN"]))
        return running[-1]

    try:
        yield serve
    finally:
        ended = [server.stop() for server in running if server.started.process.is_alive()]
    assert [done.stderr for done in ended if "Traceback" in done.stderr] == []


def cart_servers(repo):
    """For the cart, which is pushed to GitHub first."""
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": "true"}
    repo.env["AUTOPR_CACHE_DIR"] = str(repo.path.parent / "cache")
    return servers(repo)
