"""Faults for any call to GitHub, to its git server or to the model, and a world that can be put back."""

import copy
import os
import shutil
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass

from tests.rig.github import refusal
from tests.rig.server import HANG_UP, Response

PATIENCE = 4  # seconds

QUICKER = {
    "autopr_shell.github.api.TIMEOUT": PATIENCE,
    "autopr_shell.github.remote.STALL_SECONDS": PATIENCE - 2,
    "autopr_shell.model.CALL_TIMEOUT": PATIENCE,
}
_AT_ONCE = {"Retry-After": "0"}

# Each takes the normal handling, and the process that waits for it.
FAULTS = {
    "dropped connection": lambda serve, pid: HANG_UP,
    "5xx": lambda serve, pid: refusal(503, "Unavailable"),
    "SIGKILL": lambda serve, pid: (serve(), os.kill(pid, signal.SIGKILL), HANG_UP)[-1],
    "429": lambda serve, pid: refusal(429, "Too many requests", headers=_AT_ONCE),
    "403 rate limit": lambda serve, pid: refusal(403, "API rate limit exceeded", headers=_AT_ONCE),
    "lost reply": lambda serve, pid: (serve(), HANG_UP)[-1],
    "cut reply": lambda serve, pid: (serve(), Response(200, b'[{"a'))[-1],
    "SIGINT": lambda serve, pid: (os.kill(pid, signal.SIGINT), time.sleep(0.1), HANG_UP)[-1],
    "reply of another form": lambda serve, pid: (serve(), Response(200, {"unexpected": 1}))[-1],
    "timeout": lambda serve, pid: (time.sleep(PATIENCE + 0.5), HANG_UP)[-1],
}


@dataclass
class Step:
    """One process of a flow. `check` asserts what must hold once it has succeeded."""

    start: Callable
    check: Callable


class World:
    def __init__(self, repo, github, model):
        self.repo, self.github, self.model, self.root = repo, github, model, repo.path.parent
        self._saved = None

    def run(self, step, choose_fault=lambda number, request: None):
        """Returns the finished process and how many calls it made."""
        calls = []

        def intercept(request, serve):
            calls.append(request)
            fault = choose_fault(len(calls), request)
            return FAULTS[fault](serve, started.pid) if fault else serve()

        self.github.intercept = self.model.intercept = intercept
        started = step.start(QUICKER)
        done = started.finish()
        assert "Traceback" not in done.stderr
        assert "bug of its own" not in done.stderr, done.stderr
        assert _group_ends(started.pid), "a process outlived the run"
        return done, len(calls)

    def finish(self, step):
        done, calls = self.run(step)
        assert done.returncode == 0, done.stdout + done.stderr
        self.check(step)
        return calls

    def check(self, step):
        step.check()
        assert list((self.root / "tmp").iterdir()) == []

    def save(self):
        self._saved = copy.deepcopy([self.github.pulls, self.github.issues, self.github.talk])
        _replace(self._copy, self.root)

    def restore(self):
        self.github.pulls, self.github.issues, self.github.talk = copy.deepcopy(self._saved)
        _replace(self.root, self._copy)

    @property
    def _copy(self):
        return self.root.with_name(f"{self.root.name}-saved")


def _replace(folder, source):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder, symlinks=True)


def _group_ends(leader):
    for _ in range(500):
        try:
            os.killpg(leader, 0)
        except ProcessLookupError:
            return True
        time.sleep(0.02)
    return False
