"""A fix survives an interrupt or an error at any point after its edits."""

import json
import os
import signal
import threading
from unittest.mock import patch

import pytest

from tests.rig import cart, launcher
from tests.rig.browser import browser_page
from tests.rig.mcp import connected
from tests.rig.processes import until
from tests.rig.serving import servers

FIXED_LINE = "+    return round(sum(prices), 2)"
ANSWER = cart.by_stage(cart.FIX + cart.REGRESSION_TEST)


@pytest.fixture
def project(repo, github, model):
    cart.set_up_project(repo, github, model, cart.TEST_COMMAND)
    return repo


@pytest.fixture
def describing(project, model):
    """An event that is set when the description is requested. That request gets no answer."""
    requested = threading.Event()
    released = threading.Event()

    def answer_request(request):
        reply = ANSWER(request)
        if reply == cart.DESCRIPTION:
            requested.set()
            released.wait(120)
        return reply

    model.script = [answer_request]
    yield requested
    released.set()


def assert_tested_fix_is_kept(project):
    proposal = json.loads(project.autopr("diff", "1", "--json").stdout)
    assert FIXED_LINE in proposal["patch"]
    assert (proposal["evidence"]["verdict"], proposal["draft"]) == ("passed", False)
    assert "written from its plan" in proposal["body"]


@pytest.mark.parametrize(
    ("signal_number", "args"),
    [
        (signal.SIGINT, ["solve", "1"]),
        (signal.SIGTERM, ["solve", "1", "--out", "../out"]),
        (signal.SIGKILL, ["solve", "1"]),
        (signal.SIGINT, ["batch", "../list"]),
    ],
    ids=["Ctrl-C", "SIGTERM with --out", "SIGKILL", "Ctrl-C in a batch"],
)
def test_a_signal_while_describing_keeps_the_fix(project, github, describing, signal_number, args):
    project.write({"../list": "1\n"})
    started = launcher.start(args, project.path, project.env)
    assert describing.wait(120)
    os.killpg(started.pid, signal_number)
    assert started.finish(60).returncode in (130, -signal.SIGKILL)

    assert_tested_fix_is_kept(project)
    project.autopr("create")
    assert [pull["draft"] for pull in github.pulls] == [False]


def test_a_cancelled_mcp_call_keeps_the_fix(project, describing):
    from entrypoints.mcp.tools import server

    with patch.dict(os.environ, project.env, clear=True), connected(server) as mcp:
        call = mcp.portal.start_task_soon(mcp.call, "solve", {"issue": "1", "folder": str(project.path)})
        assert describing.wait(120)
        call.cancel()
    assert_tested_fix_is_kept(project)


@pytest.mark.parametrize("state", ["cancelled", "failed"])
def test_a_stopped_dashboard_run_can_be_approved(project, github, describing, state):
    with servers(project) as serve:
        server = serve()
        run_id = server.start()
        assert describing.wait(120)
        assert server.status(run_id)["proposal"] is None
        if state == "cancelled":
            server.post(f"/runs/{run_id}/cancel")
        else:
            server.stop()
            server = serve()

        status = server.wait(run_id, state)
        assert status["proposal"]["evidence"]["verdict"] == "passed"
        assert len(status["diffs"]) == 2
        assert server.post(f"/runs/{run_id}/approve")["pr_url"] == github.pulls[0]["html_url"]


def test_the_dashboard_page_offers_a_cancelled_runs_fix_for_review(project, github, describing, need):
    need("chromium")
    with servers(project) as serve, browser_page() as page:
        server = serve()
        run_id = server.start()
        assert describing.wait(120)
        server.post(f"/runs/{run_id}/cancel")
        server.wait(run_id, "cancelled")

        page.goto(server.link)
        page.get_by_role("link", name=cart.TITLE).click()
        page.get_by_label("Title").fill("My title")
        page.get_by_role("button", name="Approve").click()
        until(lambda: server.status(run_id)["state"] == "approved")
    assert github.pulls[0]["title"] == "My title"


def test_an_error_while_describing_falls_back_to_the_plan(project):
    replies = [{"reply": cart.plan()}, {"reply": cart.FIX + cart.REGRESSION_TEST}]
    project.write({"../replay.json": json.dumps({"format_version": 1, "exchanges": replies})})
    assert "needs more replies" in project.autopr("solve", "1", "--replay", "../replay.json").stderr
    assert_tested_fix_is_kept(project)


def test_an_unexpected_exception_while_describing_keeps_the_fix(project):
    not_callable = {"autopr_shell.solving.writing.ask_model": None}
    result = launcher.start(["solve", "1"], project.path, project.env, constants=not_callable).finish()
    assert result.returncode == 1
    assert "The fix is kept in" in result.stderr
    assert_tested_fix_is_kept(project)


def test_ctrl_c_during_the_tests_keeps_the_edits_as_an_untested_draft(project, github, tmp_path):
    project.env["AUTOPR_TEST_COMMAND"] = f"touch {tmp_path}/started; sleep 600"
    started = launcher.start(["solve", "1", "--out", project.out], project.path, project.env)
    until((tmp_path / "started").exists)
    os.killpg(started.pid, signal.SIGINT)

    assert f"untested draft in {project.out}/previous/1" in started.finish(60).stderr
    assert "has not finished" in project.autopr("create", code=2).stderr
    assert FIXED_LINE in project.autopr("diff", "1").stdout
    project.autopr("create")
    assert [pull["draft"] for pull in github.pulls] == [True]
