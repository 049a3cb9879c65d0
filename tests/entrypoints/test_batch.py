"""`autopr batch`, with real git, gh and sandbox."""

import json
import os
import pty
import re
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.rig import cart, launcher
from tests.rig.cart import QUICK_TESTS
from tests.rig.github import refusal
from tests.rig.loops import NO_GAP, Actions, press_ctrl_c
from tests.rig.model import completion
from tests.rig.model import refusal as model_refusal
from tests.rig.processes import command_of, descendants, until
from tests.rig.repo import AUTOPR
from tests.rig.server import HANG_UP

UNSURE = cart.plan(confidence="low", questions=["Which total?"])


@pytest.fixture
def shop(repo, model, need):
    need("bwrap")
    repo.commit("Add the cart", cart.FILES)
    repo.env |= model.env(cart.by_stage()) | {"AUTOPR_TEST_COMMAND": QUICK_TESTS}
    return repo


def in_files(repo, *titles):
    repo.write({f"../{title}.txt": f"{title}\n\n{cart.BODY}\n" for title in titles})
    repo.write({"../list": "".join(f"{title}.txt\n" for title in titles)})


def batch(repo, *args, code=0, stdin="", constants=NO_GAP):
    done = launcher.start(["batch", *args, "--json"], repo.path, repo.env, stdin, constants).finish()
    assert done.returncode == code, done.stdout + done.stderr
    done.result = json.loads(done.stdout)
    done.rows = done.result.get("issues")
    done.outcomes = [row["outcome"] for row in done.rows or ()]
    return done


def title_in(request):
    return re.search(r"Alpha|Beta|Gamma", request.json["messages"][1]["content"])[0]


def test_a_list_is_solved_in_parallel_and_then_published_without_solving_again(shop, github, model):
    shop.git("push", "direct", "main")
    github.first_pull_number = 100
    for title in ("Alpha", "Beta", "Gamma"):
        github.add_issue(title, cart.BODY)
    lines = [
        "# The cart",
        "1",
        "",
        "#2  # urgent",
        "o/r#1",
        f" {github.url}/o/r/issues/2 ",
        "9",
        "3",
        "nonsense",
    ]
    shop.write({"../list": "\ufeff" + "\r\n".join(lines)})
    both, lock, busy, most = threading.Barrier(2, timeout=30), threading.Lock(), [], []

    def answer(request):
        with lock:
            busy.append(request)
            most.append(len(busy))
        if len(most) <= 2:
            both.wait()
        busy.remove(request)
        return UNSURE if title_in(request) == "Gamma" else cart.by_stage()(request)

    model.script = [answer]
    dry = batch(shop, "../list", "--jobs", "2", code=1)

    assert [row["issue"] for row in dry.rows] == ["1", "#2", "9", "3", "nonsense"]
    assert dry.outcomes == ["proposed", "proposed", "failed", "unsure", "failed"]
    assert (max(most), github.writes, dry.rows[0]["tests"]) == (2, [], "passed")
    assert (dry.result["total"]["calls"], dry.result["total"]["tokens"]) == (7, 840)
    for text in ("[5/5]", "no issue o/r#9", "Which total?", "dry run"):
        assert text in dry.stderr
    assert "round(sum(prices), 2)" in shop.autopr("diff", "2").stdout

    shop.write({"../list": "1\n2\n"})
    declined = batch(shop, "../list", "--create", stdin="n\n", code=1)
    assert ("+    return round" in declined.stderr, github.writes) == (True, [])
    created = batch(shop, "../list", "--create", "--draft", stdin="y\n")
    assert (created.outcomes, created.stderr.count("[y/N]"), len(model.requests)) == (["created"] * 2, 1, 7)
    assert [(pull["html_url"], pull["draft"]) for pull in github.pulls] == [
        (r["url"], True) for r in created.rows
    ]


def test_what_changed_is_solved_again_and_only_new_prompts_are_paid_for(shop, model):
    in_files(shop, "Alpha", "Beta")
    first = batch(shop, "../list")

    shop.write({"../Beta.txt": "Beta\n\nIt should round to cents.\n"})
    model.requests.clear()
    assert [row["reused"] for row in batch(shop, "../list").rows] == [True, False]
    assert [title_in(request) for request in model.requests] == ["Beta"] * 3

    shop.write({"../list": "Alpha.txt"})
    base = shop.commit("Explain", {"cart.py": f"# Money.\n{cart.FILES['cart.py']}"})
    folder = Path(batch(shop, "../list").rows[0]["folder"])
    assert (json.loads((folder / "proposal.json").read_text())["base"]["sha"], len(model.requests)) == (
        base,
        6,
    )

    shutil.rmtree(folder)
    assert (batch(shop, "../list").rows[0]["tokens"], len(model.requests)) == (first.rows[0]["tokens"], 6)
    assert (folder / "changes.patch").exists()
    batch(shop, "../list", "--fresh")
    assert len(model.requests) == 9


def test_diff_shows_the_fix_that_the_batch_would_publish(shop, model):
    in_files(shop, "Alpha")
    batch(shop, "../list")
    model.script = [cart.by_stage(cart.FIX.replace(", 2)", ", 5)"))]
    shop.autopr("solve", "../Alpha.txt")

    assert batch(shop, "../list").rows[0]["reused"]
    assert "round(sum(prices), 2)" in shop.autopr("diff", "../Alpha.txt").stdout


def test_ctrl_c_leaves_nothing_behind_and_the_issues_in_flight_are_not_paid_for_twice(shop, model):
    in_files(shop, "Alpha", "Beta", "Gamma")
    scratch, released = Path(shop.env["TMPDIR"]), threading.Event()
    shop.env["AUTOPR_TEST_COMMAND"] = "touch started; sleep 600"

    def answer(request):
        if title_in(request) == "Beta" and len(request.json["messages"]) > 2:
            released.wait(60)
        return cart.by_stage()(request)

    model.script = [answer]
    started = launcher.start(["batch", "../list", "--jobs", "2"], shop.path, shop.env)
    until(lambda: len(model.requests) == 4 and any(scratch.glob("*/copy/*/started")))
    processes = descendants(started.pid)
    stopped = press_ctrl_c(started)
    released.set()

    assert processes
    until(lambda: not any(map(command_of, processes)))
    assert (list(scratch.iterdir()), len(model.requests), "Stopped" in stopped.stderr) == ([], 4, True)

    model.requests.clear()
    shop.env["AUTOPR_TEST_COMMAND"] = QUICK_TESTS
    resumed = batch(shop, "../list")
    assert sorted(map(title_in, model.requests)) == ["Alpha", "Beta", "Beta", "Gamma", "Gamma", "Gamma"]
    assert [(row["outcome"], row["calls"], row["tokens"]) for row in resumed.rows] == [
        ("proposed", 3, 360)
    ] * 3


def test_the_budget_holds_across_jobs_and_across_runs(shop, model):
    in_files(shop, "Alpha", "Beta", "Gamma")

    def answer(request):
        time.sleep(0.1)  # so that calls overlap if they may
        return completion(cart.by_stage()(request), prompt_tokens=3_980)

    model.script = [answer]
    for _ in range(2):
        short = batch(shop, "../list", "--budget", "11000", code=1)
        assert (short.outcomes, len(model.requests)) == (["postponed"] * 3, 2)
    assert "larger --budget" in short.stderr

    whole = batch(shop, "../list", "--budget", "45000")
    assert (whole.result["total"]["tokens"], len(model.requests)) == (36_000, 9)


def test_an_outage_is_tried_again_and_an_answer_is_not(shop, model):
    in_files(shop, "Alpha", "Beta")
    model.script = [lambda request: UNSURE if title_in(request) == "Alpha" else model_refusal(401, "No.")]
    assert batch(shop, "../list", code=1).outcomes == ["unsure", "failed"]
    model.script = [cart.by_stage()]
    assert batch(shop, "../list", code=1).outcomes == ["unsure", "proposed"]


def test_another_repository_is_cloned_indexed_and_asked_about_once(shop, github, model, tmp_path):
    shop.commit("Set up", {".github/autopr.toml": 'setup_command = "touch ready"'})
    shop.git("push", str(github.add_repository("them/cart")), "main")
    for title in ("Alpha", "Beta"):
        github.add_issue(title, cart.BODY)
    shop.write({"../list": "them/cart#1\nthem/gone#1\nthem/cart#2\n"})
    shop.env |= {"AUTOPR_TEST_COMMAND": f"test -e ready && {QUICK_TESTS}", "GIT_TRACE": tmp_path / "trace"}

    allowed = batch(shop, "../list", stdin="y\n", code=1)
    assert [row["tests"] for row in allowed.rows] == ["passed", None, "passed"]
    assert (allowed.stderr.count("them/cart wants to run"), "Cannot clone" in allowed.rows[1]["detail"]) == (
        1,
        True,
    )
    trace = (tmp_path / "trace").read_text()
    assert len(re.findall(r"git clone .*cart", trace)) == trace.count("rev-list --min-parents") == 1

    shop.write({"../list": "them/cart#1"})
    assert batch(shop, "../list", "--yes").rows[0]["tests"] != "passed"


def test_at_a_terminal_there_is_a_display_and_a_title_stays_text(shop, model):
    title = "[bold red]Alpha[/] [/oops] :smile:"
    shop.write({"../a.txt": f"{title}\x1b[2J\n", "../list": "a.txt"})
    model.script = [lambda _: time.sleep(0.4) or UNSURE]
    ours, theirs = pty.openpty()
    env, screen = shop.env | {"TERM": "xterm", "COLUMNS": "200"}, b""
    with subprocess.Popen([AUTOPR, "batch", "../list"], cwd=shop.path, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(1 << 16):
                screen += chunk
    for text in (
        "0/1",
        "../a.txt: Asking scripted for a plan",
        title,
        "1 issue: 1 unsure; 1 call, 120 tokens",
    ):
        assert text in screen.decode()
    assert b"\x1b[2J" not in screen

    plain = shop.autopr("batch", "../list", code=1)
    assert re.match(rf"Issue +Title +Outcome .*\n\.\./a\.txt  {re.escape(title)}  unsure ", plain.stdout)
    assert plain.stderr.startswith("[1/1] ../a.txt: unsure (as before)\n")


def test_a_label_is_paged_and_a_remote_batch_is_a_dry_run_by_default(repo, github):
    actions, github.page_size = Actions(github), 2
    for labels in (["needs fix"], ["needs fix"], [], ["needs fix"], ["needs fix"]):
        github.add_issue("Alpha", "", labels=labels)
    github.issues[1][0]["pull_request"] = {}
    github.issues[3][0]["state"] = "closed"

    dry = batch(repo, "--label", "needs fix", "--remote")
    assert [(row["issue"], row["outcome"]) for row in dry.rows] == [
        ("#1", "would_dispatch"),
        ("#5", "would_dispatch"),
    ]
    repo.write({"../list": "1"})
    batch(repo, "../list", "--remote", "--create", stdin="n\n", code=1)
    for actions.state, advice in [(None, "autopr init"), ("disabled_manually", "gh workflow enable")]:
        assert advice in batch(repo, "../list", "--remote", "--create", "--yes", code=1).stderr
    assert (github.writes, batch(repo, "--label", "none").rows) == ([], [])


def test_each_issue_is_dispatched_once_whatever_happens_to_the_reply(repo, github):
    actions, times = Actions(github), []
    github.git("symbolic-ref", "HEAD", "refs/heads/trunk", repository="o/r")
    for _ in range(4):
        github.add_issue("Alpha", "")
    repo.write({"../list": "1\n2\n3\n4\n"})
    for respond in (
        lambda serve: serve() and HANG_UP,
        lambda _: refusal(403, "You have exceeded a secondary rate limit", headers={"Retry-After": "0"}),
        lambda serve: serve(),
        lambda serve: serve() and refusal(503, "Unavailable", headers={"Retry-After": "0"}),
        lambda _: refusal(422, "Unexpected inputs provided"),
    ):
        github.once("POST", "/dispatches", respond)
    github.intercept = lambda request, serve: (
        (request.method == "POST" and times.append(time.time())) or serve()
    )

    first = batch(repo, "../list", "--remote", "--create", stdin="y\n", code=1)
    assert (first.outcomes, first.stderr.count("[y/N]")) == (
        ["unconfirmed", "dispatched", "unconfirmed", "failed"],
        1,
    )
    assert "actions: write" in first.rows[3]["detail"]
    second = batch(repo, "../list", "--remote", "--create", "--yes", code=1)
    assert second.outcomes == [*first.outcomes[:3], "dispatched"]
    assert actions.started == [{"ref": "trunk", "inputs": {"issue": number}} for number in "1234"]

    # The hour's limit counts the earlier runs' writes. An hour is shortened to end a second from now.
    repo.write({"../list": "1"})
    hour = time.time() - times[-1] + 1
    constants = NO_GAP | {"autopr_core.loops.pacing.HOUR": hour}
    batch(repo, "../list", "--remote", "--create", "--yes", "--fresh", "--per-hour", "1", constants=constants)
    assert (len(actions.started), times[-1] - times[-2] > hour - 0.3) == (5, True)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ([], "one of the arguments"),
        (["--label", " "], "label's name"),
        (["missing"], "Cannot read"),
        (["../list"], "needs a model"),
        (["../list", "--remote", "--budget", "5"], "--budget has no meaning"),
    ],
)
def test_wrong_usage(repo, args, said):
    in_files(repo, "Alpha")
    assert said in repo.autopr("batch", *args, code=2).stderr


def test_a_batch_off_the_default_branch_is_warned_once(shop, github):
    shop.git("update-ref", "refs/remotes/origin/main", "main~")
    shop.write({"../list": "1\n2\n"})
    assert batch(shop, "../list", code=1).stderr.count("pass --base main") == 1
