"""Faults at every outside call of the flows. A rerun must always end as an undisturbed run does.

By default each call meets one fault, and the kinds take turns. With --every-fault each call meets each kind,
from a fresh start.
"""

import os
import signal
import time
from functools import partial
from itertools import cycle

import pytest

from tests.rig import cart, launcher
from tests.rig.faults import FAULTS, QUICKER, Step, World
from tests.rig.github import refusal
from tests.rig.model import ANSWER
from tests.rig.review import PULL, Reviews, commented
from tests.rig.runner import Runner

BRANCH, NOTE = "autopr/issue-1", "A person's note."


@pytest.fixture
def world(repo, github, model):
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    repo.env |= model.env() | {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": cart.QUICK_TESTS}
    return World(repo, github, model)


def job(world, phase, event, check=lambda: None):
    return Step(partial(Runner(world.repo).start, phase, *event), check)


def the_pull(github, *texts):
    (pull,) = (pull for pull in github.pulls if pull["user"]["login"] == "author")
    assert [text for text in texts if text not in pull["body"]] == []
    return pull


def history(github, branch):
    return github.git("log", "--format=%s", f"main..{branch}", repository="o/r").splitlines()


def branch_flow(world):
    """Opened from a terminal; then a person edits it and pushes, and Actions refreshes it."""
    repo, github = world.repo, world.github
    repo.branch("fix: one", "fix: two")
    world.model.script = [ANSWER]
    github.add_pull("elsewhere", user={"login": "stranger"})

    def opened():
        assert the_pull(github, "The model wrote this.")["labels"] == [{"name": "ai"}]
        assert history(github, "ai/work") == ["fix: two", "fix: one"]

    yield Step(lambda quick: launcher.start(["run", "--label", "ai"], repo.path, repo.env, "", quick), opened)

    the_pull(github)["body"] += f"\n{NOTE}"
    repo.commit("fix: theirs\n\nCloses #7")
    repo.git("push", "direct", "ai/work")
    repo.git("switch", "main")
    event = "push", {"ref": "refs/heads/ai/work", "after": github.tip("ai/work")}
    yield job(world, "generate", event)
    yield job(world, "create", event, lambda: the_pull(github, NOTE, "fix: theirs", "Closes #7"))


def issue_flow(world):
    github = world.github
    Reviews(github)
    github.add_issue(cart.TITLE, cart.BODY, [NOTE], labels=["autopr"])
    world.model.script = [cart.by_stage(cart.FIX)]
    event = "issues", cart.labelled()

    def says(text):
        theirs, ours = github.comments(1)
        assert (theirs["body"], text in ours["body"]) == (NOTE, True)

    def opened():
        says(the_pull(github, "Closes #1")["html_url"])
        assert (history(github, BRANCH), github.issues[0][0]["labels"]) == (
            ["Round cart totals to cents"],
            [],
        )

    yield job(world, "gate", event, lambda: says("is working"))
    yield job(world, "generate", event)
    yield job(world, "create", event, opened)


def revise_flow(world):
    repo, github, reviews = world.repo, world.github, Reviews(world.github)
    github.add_issue(cart.TITLE, cart.BODY)
    world.model.script = [cart.by_stage(cart.FIX)]
    repo.autopr("solve", 1, "--create", "--yes")
    person = repo.clone("person", github.root / "o/r.git", "--branch", BRANCH)
    person.commit("Their own")
    person.git("push")
    the_pull(github)["body"] += f"\n{NOTE}"
    reviews.note("Use three decimals.")
    reviews.talk(NOTE)
    world.model.script = [cart.by_stage(cart.REVISION)]
    event = "issue_comment", commented()

    def says(text):
        assert (text in reviews.status, github.comments(PULL)[0]["body"]) == (True, NOTE)

    def revised():
        says("**Done.**")
        the_pull(github, NOTE, "latest revision")
        assert history(github, BRANCH) == ["Address review", "Their own", "Round cart totals to cents"]

    yield job(world, "gate", event, lambda: says("is working"))
    yield job(world, "generate", event)
    yield job(world, "create", event, revised)


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        every = metafunc.config.getoption("--every-fault")
        metafunc.parametrize("kind", [*FAULTS, "paged"] if every else ["in turn"])


@pytest.mark.parametrize("flow", [branch_flow, issue_flow, revise_flow])
def test_a_rerun_ends_as_if_nothing_had_happened(world, flow, kind, record_property):
    survive = {"in turn": one_fault_at_each_call, "paged": with_pages_of_one}.get(
        kind, this_fault_at_each_call
    )
    record_property("faults", sum(survive(world, step, kind) for step in flow(world)))


def one_fault_at_each_call(world, step, _):
    kinds, met = cycle(kind for kind in FAULTS if kind != "timeout"), set()

    def choose(_, request):
        call = (
            request.method,
            request.path,
            request.query_string,
            "completions" in request.path and len(request.body),
        )
        return None if call in met else met.add(call) or next(kinds)

    world.github.page_size = 1
    assert any(world.run(step, choose)[0].returncode == 0 for _ in range(20))
    world.check(step)
    return len(met)


def this_fault_at_each_call(world, step, kind):
    world.save()
    calls = world.finish(step)
    for faulty in range(1, calls + 1):
        world.restore()
        world.run(step, lambda number, _, faulty=faulty: kind if number == faulty else None)
        world.finish(step)
    return calls


def with_pages_of_one(world, step, _):
    world.github.page_size = 1
    world.finish(step)
    world.finish(step)
    return 1


def test_a_silent_server_is_asked_again(world):
    step = next(branch_flow(world))
    done, _ = world.run(step, lambda number, _: "timeout" if number == 1 else None)
    assert done.returncode == 0, done.stderr
    world.check(step)


def test_runs_that_race_give_one_pull_request_and_one_comment(world, tmp_path):
    gate, generate, create = issue_flow(world)
    for step in (gate, generate, create):
        racers = [step.start(QUICKER) for _ in range(1 if step is generate else 3)]
        ends = [racer.finish() for racer in racers]
        assert [end.stderr for end in ends if end.returncode] == []
    world.check(create)


@pytest.mark.parametrize("sandbox", ["bwrap", "none"])
def test_a_run_that_is_killed_in_its_tests_leaves_nothing_running(world, need, sandbox):
    need("bwrap")
    repo, beat = world.repo, "while :; do echo >> beats; sleep 0.02; done"
    repo.write({"../issue.txt": cart.TITLE})
    world.model.script = [cart.by_stage(cart.FIX)]
    env = repo.env | {"AUTOPR_SANDBOX": sandbox, "AUTOPR_TEST_COMMAND": f"({beat}) & {beat}"}
    started = launcher.start(["solve", "../issue.txt"], repo.path, env)
    while not (beats := next(world.root.glob("tmp/*/copy/repo/beats"), None)):
        assert started.process.is_alive(), started.finish().stderr
        time.sleep(0.02)
    os.kill(started.pid, signal.SIGKILL)
    started.finish()

    sizes = (time.sleep(0.3) or beats.stat().st_size for _ in range(30))
    assert any(size == next(sizes) for size in sizes)
    repo.autopr("solve", "../issue.txt")
    assert list((world.root / "tmp").iterdir()) == []


@pytest.mark.parametrize(
    ("refused", "setting"),
    [
        (
            "GitHub Actions is not permitted to create or approve pull requests.",
            "Settings > Actions > General",
        ),
        ("Resource not accessible by integration", "`pull-requests: write`"),
        ("GH013: Repository rule violations found", "Settings > Rules > Rulesets"),
    ],
)
def test_a_refusal_names_the_setting_and_links_to_the_work(world, refused, setting):
    github, (_, generate, create) = world.github, issue_flow(world)
    world.finish(generate)
    hook = github.root / "o/r.git/hooks/pre-receive"
    if refused.startswith("GH"):
        hook.write_text(f"#!/bin/sh\necho '{refused}'; exit 1\n")
        hook.chmod(0o755)
    else:
        github.once("POST", "/pulls", lambda _: refusal(403, refused))

    assert world.run(create)[0].returncode == 1
    for text in (setting, f"{github.url}/o/r/compare/main...{BRANCH}?expand=1"):
        assert text in github.comments(1)[-1]["body"]
    hook.unlink(missing_ok=True)
    world.finish(create)
