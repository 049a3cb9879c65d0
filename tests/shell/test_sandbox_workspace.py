"""The copy: what is in it, and that nothing in it leads back out."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

from autopr_core.testing.values import Edited
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.sandbox.choose import choose_sandbox
from autopr_shell.sandbox.workspace import open_workspace

LIST = "find . -name .git -prune -o ! -type d -print | sort"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture
def opened(need, scratch):
    need("bwrap")
    sandbox = choose_sandbox("bwrap", None)
    yield lambda repo, base="HEAD": open_workspace(Git.open(repo.path), base, sandbox, [sys.base_prefix])
    assert list(scratch.iterdir()) == []


def output(workspace, command):
    ran = workspace.run(command, 30)
    assert ran.exit_code == 0, ran.output
    return ran.output.split()


def text(content):
    return Edited(content.encode(), executable=False)


def test_tracked_files_are_the_base_and_installed_ones_stay(repo, opened):
    (repo.path / "link").symlink_to("app.py")
    base = repo.commit(
        "Base", {"gone.py": "old", ".env.example": "", ".env.production": "", "tests/.env": ""}
    )
    repo.git("rm", "gone.py")
    repo.commit("Later", {"later/new.py": ""})
    repo.write(
        {
            "app.py": "dirty",
            "node_modules/lib.js": "",
            ".env": "",
            "node_modules/.env.local": "",
            ".npmrc": "",
        }
    )
    repo.write(
        {"node_modules/clone/.git/config": "", ".git/info/exclude": "node_modules", "unsaved/work.py": ""}
    )
    with opened(repo, base) as workspace:
        kept = ["./.env.example", "./app.py", "./gone.py", "./link", "./node_modules/lib.js", "./tests/.env"]
        assert output(workspace, LIST) == kept
        assert output(workspace, "pwd; cat link gone.py; ls -A node_modules/clone") == [
            str(repo.path),
            "x",
            "=",
            "0",
            "old",
        ]
    assert (repo.path / "app.py").read_text() == "dirty"


@pytest.mark.parametrize("form", ["plain", "linked", "--bare", "--no-checkout", "--depth=1"])
def test_git_works_read_only_and_without_credentials(repo, opened, form):
    base = repo.commit("Second")
    repo.git("tag", "v1")
    if form == "linked":
        repo.git("worktree", "add", "../linked")
        repo.path = repo.path.parent / "linked"
    elif form != "plain":
        repo = repo.clone("clone", repo.path.as_uri(), form)
    repo.git("config", "http.extraheader", "marker-value")
    with opened(repo) as workspace:
        seen = output(workspace, "git status --short; git describe --tags; git rev-list HEAD; cat app.py")
        assert (seen[:2], seen[-1]) == (["v1", base], "0")
        assert workspace.run("grep -r marker-value . /.autopr", 10).exit_code == 1
        assert workspace.run("touch .git/config || mv .git other", 10).exit_code


def test_show_undoes_earlier_edits_and_whatever_a_command_did(repo, opened):
    repo.commit("Base", {"pkg/a.py": "a", "pkg/b.py": "b", "naïve name.py": ""})
    repo.write({"node_modules/lib.js": ""})
    with opened(repo) as workspace:
        workspace.set_up("touch installed; echo changed > app.py", 10)
        start = output(workspace, f"{LIST}; cat app.py pkg/*")
        assert "./installed" in start
        assert "changed" not in start
        script = Edited(b"#!/bin/sh\necho ran", executable=True)
        workspace.show(
            {
                "new/run": script,
                "node_modules/x": text(""),
                "pkg/a.py": None,
                "pkg/b.py": None,
                "pkg": text(""),
            }
        )
        assert output(workspace, "new/run; test -f pkg") == ["ran"]
        output(
            workspace, "echo 'x = 1' > app.py; touch conftest.py; mkfifo pipe; mkdir -p d/e; chmod 0 d/e d ."
        )
        workspace.show({})
        assert output(workspace, f"{LIST}; cat app.py pkg/*") == start


def test_links_left_in_the_copy_are_never_followed(repo, opened, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.py").write_text("mine")
    repo.commit("Base", {"pkg/a.py": "a"})
    repo.write({"node_modules/lib.js": ""})
    links = "rm -rf pkg node_modules app.py; "
    links += f"for name in pkg node_modules ~/out; do ln -sfn {outside} $name; done; "
    links += f"ln -s {outside}/a.py app.py; ln -s {outside}/a.py {{}}"
    with opened(repo) as workspace:
        for edits in (
            {"node_modules/a.py": text("")},
            {"pkg/a.py": text(""), "app.py": text("")},
            {"pkg/a.py": None},
        ):
            for shown in (edits, {}):
                ran, reports = workspace.run_reporting(links.format(workspace.report_path), 10, in_tree=True)
                assert (ran.exit_code, reports) == (0, [])
                workspace.show(shown)
        output(workspace, f"ln -s {outside} last")
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("a.py", "mine")]


@pytest.mark.parametrize("path", ["../out.py", "a/../../out.py", ".git/config", "app.py/x", "link/x", ""])
def test_an_edit_outside_the_files_is_refused(repo, opened, path):
    (repo.path / "link").symlink_to(repo.env["HOME"])
    repo.commit("Link", {})
    with opened(repo) as workspace, pytest.raises(Failed, match="outside the repository"):
        workspace.show({path: text("")})


def test_bytecode_is_never_stale(repo, opened):
    repo.commit("Base", {"deps/keep": "", "deps/mod.py": "x = 0"})
    with opened(repo) as workspace:
        for number in "1203":
            workspace.show({} if number == "0" else {"deps/mod.py": text(f"x = {number}")})
            command = f"{Path(sys.executable).resolve()} -c 'from deps.mod import x; print(x)'"
            assert output(workspace, command) == [number]


def test_the_copy_is_removed_on_ctrl_c(repo, opened, scratch):
    os.mkfifo(repo.path / "pipe")
    with pytest.raises(KeyboardInterrupt), opened(repo) as workspace:
        output(workspace, "mkdir -p ~/locked/in; chmod 0 ~/locked")
        assert any(scratch.iterdir())
        raise KeyboardInterrupt
    assert not any(scratch.iterdir())
