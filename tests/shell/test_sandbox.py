"""What a command in real bubblewrap can and cannot do. Every marker, socket and server is the test's own."""

import fcntl
import shlex
import socket
import sys
import time
from pathlib import Path

import pytest

from autopr_core.testing.confinement import FILE_SIZE, MEMORY, PROCESSES, Job
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.sandbox.choose import choose_sandbox
from autopr_shell.sandbox.workspace import open_workspace

PYTHON = Path(sys.executable).resolve()


def python(code):
    return shlex.join([str(PYTHON), "-c", code])


@pytest.fixture
def workspace(repo, need, request):
    need("bwrap")
    sandbox = choose_sandbox(getattr(request, "param", "bwrap"), None)
    with open_workspace(Git(repo.path), "HEAD", sandbox, [sys.base_prefix]) as opened:
        yield opened


both = pytest.mark.parametrize("workspace", ["bwrap", "none"], indirect=True)


def test_no_variable_of_the_caller_is_inside_even_in_process_one(workspace, monkeypatch):
    monkeypatch.setenv("AUTOPR_TEST_MARKER", "marker-value")
    for run in (workspace.set_up, workspace.run):
        output = run("env; cat /proc/1/environ", 10).output
        assert "CI=true" in output
        assert "marker-value" not in output


@pytest.mark.parametrize("workspace", ["none"], indirect=True)
def test_the_host_gets_the_same_variables_and_a_copy(workspace, repo, monkeypatch):
    monkeypatch.setenv("AUTOPR_TEST_MARKER", "marker-value")
    ran = workspace.run("env; rm app.py; git status --short", 10)
    assert "marker-value" not in ran.output
    assert " D app.py" in ran.output
    assert (repo.path / "app.py").exists()


def test_a_socket_on_disk_is_out_of_reach(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's address is too short for the full path
    connect = f"import os, socket; os.chdir('{tmp_path}'); socket.socket(socket.AF_UNIX).connect('own.sock')"
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind("own.sock")
        server.listen()
        client.connect("own.sock")
        assert "FileNotFoundError" in workspace.run(python(connect), 10).output


def test_no_capability_is_kept(workspace):
    assert workspace.run("grep CapEff /proc/self/status", 10).output.split() == ["CapEff:", "0" * 16]


def test_only_the_set_up_reaches_a_server_outside(workspace):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = python(f"import socket; socket.create_connection({server.getsockname()})")
        assert workspace.set_up(connect, 10).exit_code == 0
        assert "ConnectionRefusedError" in workspace.run(connect, 10).output


def test_the_home_folder_is_hidden_though_its_programs_work(repo, need, monkeypatch):
    need("bwrap")
    home = Path(repo.env["HOME"])
    for name in ("bin/tool", "lib/x", ".cargo/bin/x", ".cargo/credentials.toml", ".cargo/registry/crate"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(f"echo {name}\n")
        (home / name).chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/bin:{home}/.cargo/bin:{home}:{repo.env['PATH']}")
    sandbox = choose_sandbox("bwrap", None)
    with open_workspace(Git(repo.path), "HEAD", sandbox) as workspace:
        seen = workspace.run(f"tool; cat ~/.cargo/registry/crate; find {home} -type f", 10).output
        assert workspace.run(f"touch {home}/bin/new", 10).exit_code
    assert seen.startswith("bin/tool\necho .cargo/registry/crate\n")
    assert "credentials" not in seen
    assert "lib/x" not in seen
    with pytest.raises(Failed, match="whole home"), open_workspace(Git(repo.path), "HEAD", sandbox, ["~"]):
        pass


@both
def test_limits_are_set(workspace):
    limits = (
        "from resource import *; print(*(getrlimit(r)[1] for r in (RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NPROC)))"
    )
    memory, size, processes = map(int, workspace.run(python(limits), 10).output.split())
    assert (memory, size) == (MEMORY, FILE_SIZE)
    assert 0 < processes <= PROCESSES
    assert "MemoryError" in workspace.run(python(f"bytes({MEMORY})"), 10).output


@both
def test_output_keeps_both_ends_and_no_escapes(workspace):
    ran = workspace.run(r"echo first; yes | head -c 9000000; printf '\033[31mlast\377'", 30)
    assert ran.output.startswith("first")
    assert ran.output.endswith("y\nlast\ufffd")
    assert len(ran.output) < 2_200_000


@both
@pytest.mark.parametrize("ending", ["wait", "exit"])
def test_no_process_outlives_a_run(workspace, ending):
    hold = python(
        "import fcntl, time; fcntl.flock(f := open('lock', 'w'), 2); open('held', 'w'); time.sleep(60)"
    )
    ran = workspace.run(
        f"{hold} & until [ -e held ]; do sleep 0.05; done; {ending}", 1 if ending == "wait" else 30
    )
    assert ran.timed_out == (ending == "wait")
    started = time.monotonic()
    with (workspace._copy / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    assert time.monotonic() - started < 10


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only programs on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def add(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return add


def test_a_broken_sandbox_is_never_replaced_by_the_host(programs):
    assert choose_sandbox("auto", "image") is None
    with pytest.raises(Failed, match="not installed"):
        choose_sandbox("bwrap", None)
    programs("bwrap", "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted'; exit 1")
    assert choose_sandbox("auto", None) is None
    with pytest.raises(Failed, match=r"RTM_NEWADDR.*\nAppArmor"):
        choose_sandbox("bwrap", None)
    with pytest.raises(Failed, match="AUTOPR_SANDBOX"):
        choose_sandbox("jail", None)


def test_a_container_needs_an_image_and_is_removed_after_a_timeout(programs, tmp_path):
    programs("docker", f'echo "$@" >> {tmp_path}/calls; case "$*" in *hang) exec /bin/sleep 60; esac')
    with pytest.raises(Failed, match="AUTOPR_SANDBOX_IMAGE"):
        choose_sandbox("docker", None)
    assert choose_sandbox("auto", "image").run(Job("hang", "/", (), {}), 0.5).timed_out
    run, removal = (tmp_path / "calls").read_text().splitlines()[-2:]
    assert f"--name={removal.removeprefix('rm --force ')} " in run
