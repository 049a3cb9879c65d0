"""The one loop: so many at a time, where one failure does not stop the rest and Ctrl-C stops all."""

import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from dataclasses import dataclass

from autopr_core.loops.rows import Row, failed_row
from autopr_shell.failure import Failed, explain, problem_of
from autopr_shell.interrupts import obey, pause
from autopr_shell.progress import Progress, Report

Task = Callable[[Report], Row]
Watcher = Callable[[str, Progress | Row], None]  # is called from several threads, with a task's name


@dataclass(frozen=True)
class Loop:
    jobs: int
    watch: Callable[[int], AbstractContextManager[Watcher]]  # is given the number of tasks


def run_all(loop: Loop, tasks: Mapping[str, Task]) -> list[Row]:
    """In the order of `tasks`."""
    stop = threading.Event()
    with (
        loop.watch(len(tasks)) as watcher,
        ThreadPoolExecutor(loop.jobs, initializer=obey, initargs=(stop,)) as pool,
    ):
        try:
            futures = [pool.submit(_run, name, task, watcher) for name, task in tasks.items()]
            for future in as_completed(futures):
                watcher(future.result().name, future.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            stop.set()
    return [future.result() for future in futures]


def _run(name: str, task: Task, watcher: Watcher) -> Row:
    def report(progress: Progress) -> None:
        pause()
        watcher(name, progress)

    try:
        return task(report)
    except Exception as error:
        if os.environ.get("AUTOPR_DEBUG") == "1" and not isinstance(error, Failed):
            raise  # for its traceback
        problem = problem_of(error)
        return failed_row(name, problem, explain(problem))
