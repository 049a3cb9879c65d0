"""`autopr mcp` as a client starts it, through the SDK's real client."""

import json
import os
import subprocess
import sys
from unittest.mock import patch

import pytest

from tests.rig import cart
from tests.rig.cart import DESCRIPTION, FIX, plan
from tests.rig.mcp import connected
from tests.rig.processes import until
from tests.rig.repo import AUTOPR

TEXT = f"{cart.TITLE}\n\n{cart.BODY}"
ENDLESS = "touch started; sleep 600"


@pytest.fixture
def project(repo, tmp_path, need):
    need("bwrap")
    repo.commit("Add the cart", cart.FILES | {"bug.md": TEXT})
    (tmp_path / "scratch").mkdir()
    replies = [{"reply": reply} for reply in (plan("cart.py"), FIX, DESCRIPTION)]
    (tmp_path / "replay.json").write_text(json.dumps({"format_version": 1, "exchanges": replies}))
    repo.env |= {"AUTOPR_REPLAY": str(tmp_path / "replay.json"), "TMPDIR": str(tmp_path / "scratch")}
    return repo


@pytest.fixture
def server(project, github, monkeypatch):
    """In this process, which spares a start. o/r is a stranger's, and has a set-up command."""
    from entrypoints.mcp.tools import server

    project.commit("Set up", {".github/autopr.toml": 'setup_command = "touch installed"'})
    project.git("push", "direct", "main")
    github.add_issue(cart.TITLE, cart.BODY)
    monkeypatch.chdir(project.env["HOME"])
    with patch.dict(
        os.environ, project.env | {"AUTOPR_TEST_COMMAND": f"ls installed && {cart.QUICK_TESTS}"}, clear=True
    ):
        yield server


def test_the_tools_propose_and_reach_only_what_is_committed(project, github):
    from mcp import StdioServerParameters

    repo, folder = project, str(project.path)
    github.add_issue(cart.TITLE, cart.BODY, comments=["Me too"])
    repo.write({"../home/diary.txt": "Private\nnotes"})
    repo.write({"../home/json.py": "raise SystemExit('imported from the working folder')"})
    repo.branch("feat: add a part")
    repo.write({"../home/keys": f"AUTOPR_TEST_COMMAND={cart.QUICK_TESTS}"})
    # Outside any repository, as Claude Desktop starts it.
    start = {"args": ["mcp", "--env-file", "keys"], "env": repo.env, "cwd": repo.env["HOME"]}

    with connected(StdioServerParameters(command=str(AUTOPR), **start)) as mcp:
        tools = mcp.portal.call(mcp.client.list_tools).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
            **dict.fromkeys(["fetch_issue", "map", "locate", "diff"], True),
            **dict.fromkeys(["generate", "solve"], False),
        }
        assert all(tool.output_schema and tool.description for tool in tools)
        [solve] = (tool for tool in tools if tool.name == "solve")
        assert set(solve.input_schema["properties"]) == {"issue", "folder", "base"}

        assert mcp("fetch_issue", issue=1, folder=folder)["comments"][0]["body"] == "Me too"
        assert "cart.py (2): total" in mcp("map", folder=folder)["map"]
        assert "cart.py" in [file["path"] for file in mcp("locate", issue="bug.md", folder=folder)["files"]]
        assert mcp("generate", folder=folder, use_model=False)["title"] == "feat: add a part"

        mcp.progress.clear()
        solved = mcp("solve", issue=TEXT, folder=folder)
        assert "+    return round(" in solved["patch"]
        assert solved["facts"]["evidence"]["verdict"] == "passed"
        assert [step for step, _ in mcp.progress] == list(range(1, len(mcp.progress) + 1))
        assert "Plan: Round in total." in dict(mcp.progress).values()
        assert mcp("diff", issue=TEXT, folder=folder) == solved

        assert "as `folder`" in mcp.error("map")
        assert "git tracks" in mcp.error("fetch_issue", issue="../home/diary.txt", folder=folder)
    assert (github.writes, github.tip("ai/work"), repo.git("status", "--porcelain")) == ([], None, "")


def test_arguments_name_no_other_file_and_no_bare_repository(repo, tmp_path):
    from autopr_shell.failure import Failed
    from entrypoints.mcp.arguments import checked_issue, checked_repository, directory_of

    repo.write({"private.txt": "x", "../outside.txt": "x", ".git/info/exclude": "private.txt"})
    for link, target in {"in.md": "private.txt", "out.md": "../outside.txt", "fine.md": "app.py"}.items():
        (repo.path / link).symlink_to(target)
    repo.commit("Add links", {".env": "KEY=x"})
    repo.write({"untracked.txt": "x"})
    for bare in ("../bare.git", "inner.git"):
        repo.git("init", "--bare", bare)

    private = ["private.txt", "untracked.txt", "in.md", "out.md", ".env", ".git/config", "../outside.txt"]
    for name in [*private, str(tmp_path / "outside.txt"), "", ".", "a\0b", "x" * 5_000]:
        with pytest.raises(Failed):
            checked_issue(name, repo.path)
    assert {checked_issue(name, repo.path) for name in ("./app.py", "fine.md")} == {str(repo.path / "app.py")}
    for folder in (str(tmp_path / "bare.git"), "repo", "~no-such-user", "/a\0b"):
        with pytest.raises(Failed, match="work tree"):
            directory_of(folder)
    assert directory_of(str(repo.path / "inner.git")) == repo.path
    with pytest.raises(Failed, match="is a folder"):
        checked_repository("inner.git", repo.path)


@pytest.mark.parametrize(("mode", "agrees"), [("auto", True), ("legacy", False)])
def test_a_strangers_set_up_command_is_put_to_the_user(server, mode, agrees):
    from mcp.types import ElicitResult

    asked = []

    async def answer(_, question):
        asked.append(question.message)
        return (
            ElicitResult(action="accept", content={"run": True}) if agrees else ElicitResult(action="decline")
        )

    with connected(server, mode=mode, elicitation_callback=answer) as mcp:
        solved = mcp("solve", issue="o/r#1")

    assert asked == ["o/r wants to run this, with the network on:\n  touch installed\nRun it?"]
    assert (solved["facts"]["evidence"]["verdict"] == "passed") == agrees
    assert ("was not run" in "".join(solved["warnings"])) != agrees
    # The clone is made before the question, and a client would time a silent call out.
    steps, messages = zip(*mcp.progress, strict=True)
    assert messages[0].startswith("Cloning") and list(steps) == sorted(set(steps))


def test_a_client_that_cannot_ask_skips_the_set_up_and_cancelling_ends_the_work(server, tmp_path):
    os.environ["AUTOPR_TEST_COMMAND"] = ENDLESS
    with connected(server) as mcp:
        call = mcp.portal.start_task_soon(mcp.call, "solve", {"issue": "o/r#1"})
        until(lambda: list(tmp_path.glob("scratch/*/copy/*/started")))
        assert not list(tmp_path.glob("scratch/*/copy/*/installed"))
        call.cancel()
        until(lambda: not list(tmp_path.glob("scratch/*")))
    assert "set-up command was not run" in "".join(message for _, message in mcp.progress)


def test_the_work_ends_with_the_connection_and_stdout_holds_only_the_protocol(project, tmp_path):
    """Spoken by hand, since the SDK's client would cancel the call first, and would hide a stray line."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    call = {"name": "solve", "arguments": {"issue": TEXT}, "_meta": {"progressToken": 1}}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    env = project.env | {"AUTOPR_TEST_COMMAND": f"echo stray; cat; {ENDLESS}"}
    server = subprocess.Popen([AUTOPR, "mcp"], cwd=project.path, env=env, text=True, **pipes)
    try:
        for message in [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ]:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        until(lambda: list(tmp_path.glob("scratch/*/copy/*/started")))
        out, err = server.communicate(timeout=60)  # the worker holds stderr open for as long as it lives
    finally:
        server.kill()
    assert {json.loads(line)["jsonrpc"] for line in out.splitlines()} == {"2.0"}
    assert (server.returncode, err, list(tmp_path.glob("scratch/*"))) == (0, "", [])


def test_without_the_extra_the_command_says_how_to_install_it():
    program = "import sys; sys.modules['mcp'] = None; from entrypoints.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, "mcp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "uv tool install '.[mcp]'" in done.stderr
