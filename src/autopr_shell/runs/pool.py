"""Works through the queue, with a process for each run: one can be stopped, and slows no request."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import Self

from autopr_core.errors import Problem
from autopr_core.errors.serving import BadDatabase, QueueFull, ServerStopped, WorkerLost
from autopr_core.runs.run import BUSY, IN_POOL, Run, abandoned, answered, ended, started
from autopr_shell.failure import Failed, explain, require
from autopr_shell.runs.presence import Presence
from autopr_shell.runs.store import Store

_SWEEP_SECONDS = 1.0


class Pool:
    def __init__(self, store: Store, directory: Path, workers: int, queue: int) -> None:
        self.store, self.directory = store, directory
        self._presence = Presence(store.folder)
        self.owner = self._presence.number
        self._limit = workers + queue
        self._threads = ThreadPoolExecutor(workers)
        self._admitting, self._stopping = threading.Lock(), threading.Event()
        # Every worker reads this pipe, and stops when it closes: also if we are killed.
        self._lifeline, self._our_end = os.pipe()

    def __enter__(self) -> Self:
        self._sweep()
        threading.Thread(target=self._keep_sweeping, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        os.close(self._our_end)
        self._threads.shutdown()

    def start(self, repo: str, issue_number: int) -> Run:
        def add() -> Run:
            run = Run(token_hex(8), repo, issue_number, str(self.directory), time.time(), self.owner)
            self.store.add(run)
            return run

        return self._admit(add)

    def resume(self, run_id: str, command: str, *, allowed: bool) -> Run:
        return self._admit(
            lambda: self.store.change(
                run_id, lambda run: require(answered(run, command, allowed, self.owner))
            )
        )

    def _admit(self, enqueue: Callable[[], Run]) -> Run:
        with self._admitting:
            if sum(run.owner == self.owner for run in self.store.in_states(IN_POOL)) >= self._limit:
                raise Failed(QueueFull(self._limit))
            run = enqueue()
        self._threads.submit(self._work, run.id)
        return run

    def _work(self, run_id: str) -> None:
        try:
            self._record(run_id, lambda run: require(started(run)))
        except Failed:  # cancelled while it waited
            return
        if problem := ServerStopped() if self._stopping.is_set() else self._in_a_process(run_id):
            self._record(run_id, lambda run: ended(run, "failed", explain(problem)))

    def _record(self, run_id: str, how: Callable[[Run], Run]) -> Run:
        """Waits out a database in trouble. The run would otherwise hold its place until a restart."""
        while True:
            try:
                return self.store.change(run_id, how)
            except Failed as failed:
                if not isinstance(failed.problem, BadDatabase) or self._stopping.wait(_SWEEP_SECONDS):
                    raise

    def _in_a_process(self, run_id: str) -> Problem | None:
        """A worker that exits with 0 has stored its own ending."""
        # -P, or a module in the user's folder could stand in for one of ours.
        command = [sys.executable, "-P", "-m", "autopr_shell.runs.worker", str(self.store.folder), run_id]
        try:
            worker = subprocess.Popen(command, stdin=self._lifeline, start_new_session=True)
        except OSError as error:
            return WorkerLost(str(error.strerror))
        code = worker.wait()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker.pid, signal.SIGKILL)  # the helpers of a git that was cut off
        if not code:
            return None
        return ServerStopped() if self._stopping.is_set() else WorkerLost(f"exit code {code}")

    def _keep_sweeping(self) -> None:
        while not self._stopping.wait(_SWEEP_SECONDS):
            with suppress(Failed):  # requests report a database that is in trouble
                self._sweep()

    def _sweep(self) -> None:
        """Ends the runs of servers that are gone, and of no others."""
        is_alive = self._presence.is_alive
        for found in self.store.in_states(BUSY):
            if not is_alive(found.owner):
                self.store.change(found.id, lambda run: run if is_alive(run.owner) else abandoned(run))
