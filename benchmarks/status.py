"""Times GET /status on the real server, with clients polling, runs at work and many runs stored.

GitHub and the model are the tests' stand-ins. The runs solve an issue in a clone of this repository,
and their test command keeps a core busy. Needs gh. Run it as `python -m benchmarks.status`.
"""

import http.client
import json
import os
import random
import sys
import tempfile
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from statistics import quantiles

from autopr_shell.runs.store import Store
from tests.rig import cart
from tests.rig.github import FakeGitHub
from tests.rig.model import ScriptedModel
from tests.rig.processes import until
from tests.rig.repo import PROJECT, Repo
from tests.rig.server import serving
from tests.rig.serving import servers

BUSY_TESTS = f"{sys.executable} -c 'while True: pass'"
NOTES = cart.edit(
    "notes.txt", "", "\n".join(f"Line {number} of a patch of ordinary size." for number in range(150))
)


def project(folder, stack):
    """A clone of o/r on a stand-in GitHub, which has an issue."""
    github, model = FakeGitHub(folder), ScriptedModel()
    github.url, model.url = (stack.enter_context(serving(fake)) for fake in (github, model))
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "AUTOPR_CACHE_DIR": str(folder / "cache")}
    env |= {"AUTOPR_SANDBOX": "none", "GH_TELEMETRY": "false"}
    env |= github.env() | model.env(cart.by_stage(edits=cart.FIX + NOTES))
    repo = Repo(folder / "anywhere", env)
    repo.path.mkdir()
    repo = repo.clone("repo", PROJECT)
    repo.commit("Add the cart", cart.FILES)
    repo.git("remote", "set-url", "origin", f"{github.url}/o/r.git")
    github.add_repository("o/r")
    github.add_issue(cart.TITLE, cart.BODY)
    return repo


def fill(server, store, number):
    """With copies of a real run."""
    run = store.get(server.wait(server.start(), "ready")["run_id"])
    copies, patch = [f"{index:016x}" for index in range(number - 1)], store.patch(run.id)
    for name in copies:
        store.add(replace(run, id=name), patch)
    return [run.id, *copies]


def poll(server, active, stored, pause, seconds, seed):
    """Asks in turn for a working run and for any stored one."""
    choose, times, end = random.Random(seed), [], time.monotonic() + seconds
    time.sleep(choose.uniform(0, pause))
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"))) as connection:
        while time.monotonic() < end:
            runs, status = (active, "running") if len(times) % 2 else (stored, "done")
            headers, start = {"Authorization": f"Bearer {server.token}"}, time.perf_counter()
            connection.request("GET", f"/status/{choose.choice(runs)}", headers=headers)
            body = connection.getresponse().read()
            times.append((time.perf_counter() - start) * 1_000)
            assert json.loads(body)["status"] == status
            time.sleep(pause)
    return times


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--stored", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=15)
    args = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        serve = stack.enter_context(servers(project(folder, stack)))
        stored = fill(serve(AUTOPR_TEST_COMMAND="true"), Store(folder / "cache/runs"), args.stored)
        server = serve(AUTOPR_TEST_COMMAND=BUSY_TESTS)
        active = [server.start(), server.start()]
        until(lambda: all(server.status(run)["status"] == "running" for run in active))

        print(
            "| Pause between a client's requests | Requests a second | Median ms | 95th percentile | 99th |"
        )
        print("|---|--:|--:|--:|--:|")
        for pause in (0.1, 0):
            with ThreadPoolExecutor(args.clients) as threads:
                clients = [
                    threads.submit(poll, server, active, stored, pause, args.seconds, seed)
                    for seed in range(args.clients)
                ]
            times = [each for client in clients for each in client.result()]
            cuts = quantiles(times, n=100)
            figures = " | ".join(f"{cuts[percent - 1]:.1f}" for percent in (50, 95, 99))
            print(f"| {pause * 1_000:.0f} ms | {len(times) / args.seconds:.0f} | {figures} |")


if __name__ == "__main__":
    main()
