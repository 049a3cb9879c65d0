"""`eval --self-test`: tasks of our own through the real pipeline, with written replies for a model."""

import json
import os
import shlex
import sys
import tomllib
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from autopr_core.loops.rows import Row
from autopr_core.loops.scores import Scored
from autopr_core.solving.transcript import Exchange, Transcript
from autopr_core.text import count
from autopr_shell.caller import Caller
from autopr_shell.files import write_text
from autopr_shell.git import Git
from autopr_shell.index.store import Store
from autopr_shell.loops.attempt import TRANSCRIPT_FILE
from autopr_shell.loops.data_set import open_data_set, read_instances
from autopr_shell.loops.evaluation import Evaluation, evaluate
from autopr_shell.loops.journal import save
from autopr_shell.loops.pool import Loop
from autopr_shell.sandbox.copying import remove
from autopr_shell.scratch import scratch_folder

NOTICE = "The self-test checks the harness. Its replies are replayed, so it measures no model."
_TEST_COMMAND = f"{shlex.quote(sys.executable)} -m unittest"


def self_test(caller: Caller, loop: Loop) -> tuple[Scored, list[str]]:
    """The results, and each way in which they differ from what must come out."""
    tasks = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    with scratch_folder() as folder, ExitStack() as cleanup:
        file = folder / "instances.json"
        write_text(file, json.dumps([_lay_out(name, task, folder) for name, task in tasks.items()]))
        caller = replace(caller, flags={**caller.flags, "test_command": _TEST_COMMAND, "setup_command": ""})
        data = open_data_set(caller, file, read_instances(file), folder)
        for git in data.clones.values():
            if isinstance(git, Git):  # its index would outlive it in the cache
                cleanup.callback(remove, Store.of(git, caller.report).folder)
        rows = evaluate(caller, data, Evaluation(folder / "out", budget=0, replays=folder / "replies"), loop)
    faults = [
        f"{row.name} came out {row.outcome} after {count(row.tokens.calls, 'call')}, which is not as recorded"
        for row in rows
        if not _is_expected(row, tasks[row.name])
    ]
    return [(each, replace(row, folder=None)) for each, row in zip(data.instances, rows, strict=True)], faults


def _is_expected(row: Row, task: Mapping[str, Any]) -> bool:
    """The unresolved one too must get as far as a patch that passes the solver's own tests."""
    return (row.outcome, row.tests, row.tokens.calls) == (task["outcome"], "passed", len(task["replies"]))


def _lay_out(name: str, task: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Writes a task's transcript and its repository, where the grading tests are a later commit."""
    exchanges = [Exchange(reply) for reply in task["replies"]]
    save(folder / "replies" / name / TRANSCRIPT_FILE, Transcript(1, exchanges, "written replies"))
    config = (("user.name", "autopr"), ("user.email", "autopr@example.com"))
    git = Git(folder / f"self-test__{name}", config, env=(("GIT_CONFIG_GLOBAL", os.devnull),))
    for stage in ("files", "grading_files"):
        for path, text in task[stage].items():
            write_text(git.directory / path, text)
        git.run("init", "--template=")
        git.run("add", "--all")
        git.run("commit", "--message", f"Add the {stage}")
    return {
        "instance_id": name,
        "repo": f"self-test/{name}",
        "base_commit": git.commit("HEAD^"),
        "test_patch": git.run("diff-tree", "--patch", "HEAD^", "HEAD"),
        "test_cmd": _TEST_COMMAND,
        **{key: task[key] for key in ("problem_statement", "gold_files", "FAIL_TO_PASS", "PASS_TO_PASS")},
    }
