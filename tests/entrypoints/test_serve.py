"""`autopr serve` through its HTTP API."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from autopr_shell.failure import Failed
from autopr_shell.runs.pool import Pool
from autopr_shell.runs.store import Store
from tests.rig import cart
from tests.rig.github import refusal
from tests.rig.processes import command_of, descendants, until
from tests.rig.serving import TOKEN, cart_servers, replaying

BRANCH = "autopr/issue-1"


@pytest.fixture
def serve(repo, github, model):
    github.add_issue(cart.TITLE, cart.BODY, labels=["bug"])
    with cart_servers(repo) as start:
        repo.env |= model.env(cart.by_stage())
        yield start


@pytest.fixture
def replay(tmp_path):
    return replaying(tmp_path, cart.plan(), cart.FIX, cart.DESCRIPTION)


def test_who_gets_in_and_what_may_be_asked(serve, repo, github):
    repo.write({"o/..#1": "A local file", "notes.txt": "A local file"})
    repo.env["ANTHROPIC_API_KEY"] = "a key that nobody asked to use"
    server = serve(AUTOPR_SERVE_TOKEN="", AUTOPR_BASE_URL="", AUTOPR_MODEL="", AUTOPR_API_KEY="")
    stranger, port = server.visitor(), int(server.url.rpartition(":")[2])
    assert server.url == f"http://127.0.0.1:{port}"
    with socket.socket() as beside:  # refused if the server had taken every address
        beside.bind(("127.0.0.2", port))

    described = server.get("/openapi.json")["paths"]
    routes = [
        (method, path) for path, methods in described.items() for method in methods if path != "/health"
    ]
    assert {("post", "/run"), ("get", "/status/{run_id}")} < set(routes)
    assert stranger.get("/health").json() == {"status": "ok"}
    pages = [
        "/",
        "/?token=wrong",
        f"/runs?token={server.token}",
        "/docs",
        "/openapi.json",
        "/static/js/main.js",
    ]
    for method, path in [*routes, *(("get", page) for page in pages)]:
        assert stranger.request(method, path).status_code == 401, path
    assert ['role="alert">' in stranger.get(page).text for page in ("/", "/?token=wrong")] == [False, True]
    assert stranger.get("/runs", headers={"Authorization": b"Bearer \xff"}).status_code == 401
    for name, value in [
        ("Host", f"rebound.example:{port}"),
        ("Host", "127.0.0.1:1"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ]:
        assert name in server.client.get("/runs", headers={name: value}).json()["message"]
    assert server.client.get("/runs", headers={"Host": f"localhost:{port}"}).json() == []

    welcome = stranger.get(server.link)
    cookie = welcome.headers["Set-Cookie"]
    assert (welcome.status_code, welcome.headers["Location"]) == (303, "/")
    assert re.fullmatch(rf"autopr-{port}=[\w-]{{43}}; HttpOnly; Path=/; SameSite=strict", cookie)
    assert server.token not in cookie
    policy = stranger.get("/").raise_for_status().headers["Content-Security-Policy"]
    assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
    assert stranger.get("/runs", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert stranger.post("/runs/x/cancel").status_code == 403
    assert stranger.post("/runs/x/cancel", headers={"Origin": server.url}).status_code == 404

    for name in ("1", "o/r#1", f"{github.url}/o/r/issues/1"):
        issue = server.get("/issue", name=name)
        assert (issue["title"], issue["body"], issue["labels"]) == (cart.TITLE, cart.BODY, ["bug"])
    for name in ("notes.txt", "o/..#1", str(repo.path / "notes.txt"), "http://127.0.0.1:1/o/r/issues/1"):
        server.get("/issue", 422, name=name)
    server.get("/issue", 404, name="o/r#9")
    for name in ("o/..", "../repo", str(repo.path), "notes.txt", "o/r\n", "o/r#1", ""):
        server.post("/run", 422, repo=name, issue_number=1)
    for number in (0, "1", True, 10**30):
        assert "issue_number" in server.post("/run", 422, repo="o/r", issue_number=number)["message"]
    assert "application/json" in server.client.post("/run", content="{").json()["message"]
    assert server.get("/no-such-path", 404)["error"] == server.get("/run", 405)["error"] == "NotUnderstood"
    not_utf8 = server.client.post(
        "/run", content=b'{"\xff": 1}', headers={"Content-Type": "application/json"}
    )
    assert (not_utf8.status_code, set(not_utf8.json())) == (400, {"error", "message"})
    server.post("/run", 413, repo="x" * 1_000_000)
    for path in ("/status/x", "/runs/x/events", "/runs/x/diff"):
        assert server.get(path, 404)["error"] == "NoSuchRun"
    assert server.get("/runs") == []

    failed = server.wait(server.start(), "failed")
    assert (failed["status"], failed["diffs"], failed["proposal"]) == ("failed", [], None)
    assert "needs a model" in failed["errors"][0]
    (repo.path / ".git").rename(repo.path / "no longer git")
    assert "no repository of its own" in server.post("/run", 422, issue_number=1)["message"]
    assert "ANTHROPIC_API_KEY is set: add AUTOPR_PROVIDER=anthropic" in server.stop().stderr


def test_from_an_issue_to_one_pull_request_across_a_restart(serve, repo, github, model, tmp_path, need):
    need("bwrap")
    model.script = [
        cart.by_stage(planned=cart.plan(summary=f"Round. {TOKEN}"), edits=cart.FIX + cart.REGRESSION_TEST)
    ]
    repo.write({"sqlite3.py": "raise SystemExit('a module of the project was imported')"})
    server = serve(AUTOPR_SANDBOX="bwrap", AUTOPR_TEST_COMMAND=cart.TEST_COMMAND)
    begun = server.post("/run", issue_number=1)
    run = begun["run_id"]
    assert begun == {"run_id": run, "status": "pending"}
    server.post(f"/runs/{run}/approve", 409)

    with server.client.stream("GET", f"/runs/{run}/events") as stream:
        events = [json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: ")]
    ready = server.status(run)
    assert events[-1] == ready
    assert any(event["status"] == "running" and event["located"] for event in events)
    assert (ready["status"], ready["state"], ready["errors"], ready["pr_url"]) == ("done", "ready", [], None)
    assert {"fetch", "locate", "plan", "edit", "test", "describe"} <= {e["stage"] for e in ready["step_log"]}
    assert [(diff["path"], diff["added"]) for diff in ready["diffs"]] == [("cart.py", 1), ("test_cart.py", 4)]
    assert ready["proposal"]["evidence"]["regression"] == "proven"
    assert ready["cost"]["tokens"] == {"calls": 3, "prompt": 300, "completion": 60}
    assert TOKEN not in json.dumps(ready) + server.printed
    assert "There is no proposal" in repo.autopr("create", "--yes", code=2).stderr
    assert (github.writes, github.tip(BRANCH)) == ([], None)
    kept = tmp_path / "cache/runs"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (kept, *kept.glob("runs.*"))] == [
        0o700,
        *[0o600] * 3,
    ]
    server.stop()

    # As if it had been killed while publishing; and only the database is left of the run.
    Store(kept).change(run, lambda stored: replace(stored, state="publishing"))
    shutil.rmtree(tmp_path / "cache/proposals")
    repo.git("init", "o/r")
    server = serve(where=tmp_path / "home")
    assert "Approve again" in server.status(run)["errors"][0]
    assert "title" in server.post(f"/runs/{run}/approve", 422, title="")["message"]
    github.once("POST", "/pulls", lambda _: refusal(403, "Not today"))
    server.post(f"/runs/{run}/approve", 502, title="Mine", body="My words.\r\n\r\ncc @someone")
    again = server.status(run)
    assert (again["state"], again["proposal"]["title"], github.pulls) == ("ready", "Mine", [])
    assert "Not today" in again["errors"][0]

    release = threading.Event()
    github.once("POST", "/pulls", lambda respond: release.wait(60) and respond())
    with ThreadPoolExecutor() as threads:
        first = threads.submit(server.post, f"/runs/{run}/approve", as_written=True)
        server.wait(run, "publishing")
        for verb in ("approve", "reject", "cancel"):
            server.post(f"/runs/{run}/{verb}", 409)
        release.set()
    approved, writes = first.result(), len(github.writes)
    assert server.post(f"/runs/{run}/approve", title="Too late") == approved
    (pull,) = github.pulls
    assert (approved["status"], approved["pr_url"], approved["errors"]) == ("done", pull["html_url"], [])
    assert (pull["title"], len(github.writes)) == ("Mine", writes)
    assert pull["body"].startswith("My words.\n\ncc @someone")
    assert "round(sum" in github.git("show", f"{BRANCH}:cart.py", repository="o/r")


def test_a_strangers_set_up_and_a_fork_each_need_a_yes(serve, repo, github, replay, tmp_path):
    ran, command = tmp_path / "ran", f"touch {tmp_path}/ran"
    repo.commit("Set up", {".github/autopr.toml": f'setup_command = "{command}"'})
    repo.git("push", "direct", "main")
    github.can_push = False
    server = serve("--workers", "1", where=tmp_path / "home", **replay)

    refused, allowed = server.start(), server.start()
    for run in (refused, allowed):  # the first does not hold the one worker
        asking = server.wait(run, "needs_consent")
        assert (asking["status"], asking["consent"]) == ("pending", {"command": command, "allowed": None})
    server.post(f"/runs/{refused}/consent", 422, command="true", allow=True)
    server.post(f"/runs/{refused}/consent", command=command, allow=False)
    server.wait(refused, "ready")
    assert not ran.exists()
    assert server.post(f"/runs/{refused}/reject")["state"] == "rejected"
    server.post(f"/runs/{refused}/approve", 409)

    server.post(f"/runs/{allowed}/consent", command=command, allow=True)
    server.wait(allowed, "ready")
    assert ran.exists()
    question = server.post(f"/runs/{allowed}/approve", 409)["question"]
    assert ("Fork it" in question, github.writes) == (True, [])
    server.post(f"/runs/{allowed}/approve", confirm=question)
    assert [pull["head"]["repo"]["full_name"] for pull in github.pulls] == ["me/r"]

    assert [run["run_id"] for run in server.get("/runs", limit=1)] == [allowed]
    assert [(run["run_id"], run["state"]) for run in server.get("/runs", before=allowed)] == [
        (refused, "rejected")
    ]


def test_cancelling_stopping_and_killing_leave_nothing_and_spare_other_servers(
    serve, model, replay, tmp_path, need
):
    need("bwrap")
    slow = replay | {"AUTOPR_SANDBOX": "bwrap", "AUTOPR_TEST_COMMAND": "sleep 600"}

    def in_its_tests(server):
        pid = server.started.pid
        until(lambda: "sleep 600 " in map(command_of, descendants(pid)))
        assert list((tmp_path / "tmp").iterdir())
        return descendants(pid)

    def leftovers(processes):
        return [*filter(None, map(command_of, processes)), *(tmp_path / "tmp").iterdir()]

    first = serve("--workers", "1", "--queue", "1", **slow)
    working, waiting = first.start(), first.start()
    full = first.client.post("/run", json={"repo": "o/r", "issue_number": 1})
    assert (full.status_code, full.json()["error"], full.headers["Retry-After"]) == (429, "QueueFull", "30")
    second = serve(**slow)
    processes = in_its_tests(first)
    assert [second.status(run)["status"] for run in (working, waiting)] == ["running", "pending"]

    assert first.post(f"/runs/{waiting}/cancel")["state"] == "cancelled"
    second.post(f"/runs/{working}/cancel")
    until(lambda: second.status(working)["state"] == "cancelled")
    assert (second.status(working)["status"], leftovers(processes)) == ("failed", [])

    working, waiting = first.start(), first.start()
    processes = in_its_tests(first)
    with first.visitor(**first.client.headers).stream("GET", f"/runs/{waiting}/events"):
        first.stop(signal.SIGINT)
    assert leftovers(processes) == []
    for run in (working, waiting):
        assert "The server stopped" in second.status(run)["errors"][0]

    killed, watching = second.start(), serve()
    processes = in_its_tests(second)
    second.stop(signal.SIGKILL)
    assert "Run it again" in watching.wait(killed, "failed")["errors"][0]
    until(lambda: not leftovers(processes))

    answer = threading.Event()
    model.script = [lambda _: answer.wait(120) and cart.plan()]
    again = watching.start()
    until(lambda: model.requests)
    watching.post(f"/runs/{again}/cancel")
    until(lambda: watching.status(again)["state"] == "cancelled")
    answer.set()

    crashed = watching.start()
    os.kill(until(lambda: descendants(watching.started.pid))[0], signal.SIGKILL)
    assert "without a result" in watching.wait(crashed, "failed")["errors"][0]


def test_a_run_outlasts_a_database_that_fails_as_it_starts(tmp_path):
    class Troubled(Store):
        def add(self, run):
            super().add(run)
            rename("runs", "away")

        def change(self, *args):
            try:
                return super().change(*args)
            except Failed:
                rename("away", "runs")
                raise

    def rename(old, new):
        with closing(sqlite3.connect(tmp_path / "runs.sqlite3")) as database:
            database.execute(f"ALTER TABLE {old} RENAME TO {new}")
        if new == "runs":
            mended.set()

    store, mended = Troubled(tmp_path), threading.Event()
    with Pool(store, tmp_path, workers=1, queue=0) as pool:
        run = pool.start("not a name", 1)
        assert mended.wait(30)
        until(lambda: store.get(run.id).state != "queued")


def test_it_says_why_it_cannot_start(repo, tmp_path):
    repo.env["AUTOPR_CACHE_DIR"] = str(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in repo.autopr("serve", "--port", taken.getsockname()[1], code=2).stderr
    assert "AUTOPR_SERVE_TOKEN" in repo.autopr("serve", code=2, AUTOPR_SERVE_TOKEN="two words").stderr

    path = tmp_path / "runs/runs.sqlite3"
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        database.execute("PRAGMA user_version = 2")
    newer = path.read_bytes()
    assert "newer autopr" in repo.autopr("serve", code=2).stderr
    assert path.read_bytes() == newer
    path.write_text("Not a database. " * 100)
    assert "move it aside" in repo.autopr("serve", code=1).stderr

    without = "import sys; sys.modules['uvicorn'] = None; from entrypoints.cli.main import main; exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", without, "serve"], env=repo.env, capture_output=True, text=True
    )
    assert (done.returncode, "'.[serve]'" in done.stderr) == (2, True)
