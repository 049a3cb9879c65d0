"""Does one task: a line of JSON in, then lines of progress and one result or error out.

It stops as for Ctrl-C when its stdin closes, which covers a cancelled call and a server that was killed.
"""

import json
import os
import sys
import threading
from contextlib import suppress
from dataclasses import asdict, replace

from autopr_core.errors.git import NotARepository
from autopr_core.errors.mcp import NoFolder
from autopr_shell.caller import Caller
from autopr_shell.credentials import fit_to_show
from autopr_shell.failure import explain, problem_of
from autopr_shell.interrupts import interrupt
from autopr_shell.progress import Progress
from entrypoints.console import guarded, leave
from entrypoints.mcp import tasks
from entrypoints.mcp.arguments import directory_of


def main() -> None:
    name, folder, arguments = json.loads(sys.stdin.readline())
    threading.Thread(target=_stop_when_abandoned, daemon=True).start()
    warnings: list[str] = []

    def report(progress: Progress) -> None:
        text = fit_to_show(progress.message)
        warnings.extend([text] * progress.warning)
        _send(progress=text)

    try:
        result = getattr(tasks, name)(Caller(directory_of(folder), report), *arguments)
    except Exception as error:
        problem = problem_of(error)
        problem = NoFolder(problem.directory) if isinstance(problem, NotARepository) else problem
        _send(error="\n".join([explain(problem), *(f"warning: {text}" for text in warnings)]))
        raise  # for the server's log
    _send(result=replace(result, warnings=warnings) if isinstance(result, tasks.Result) else result)


def _send(**event: object) -> None:
    line = json.dumps(event, default=asdict, ensure_ascii=False)
    # A closed pipe means that we are being stopped, which must not cut the clearing up short.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
        pipe.write(f"{line}\n".encode(errors="replace"))  # a file's name may not be UTF-8


def _stop_when_abandoned() -> None:
    os.read(sys.stdin.fileno(), 1)
    interrupt()


if __name__ == "__main__":
    leave(guarded(main))
