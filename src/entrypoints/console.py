"""Results go to stdout and progress to stderr; a problem becomes text and an exit code here."""

import io
import json
import os
import sys
from collections.abc import Callable
from typing import NoReturn, TextIO

from autopr_core.text import printable, without_workflow_commands
from autopr_shell.credentials import fit_to_show
from autopr_shell.failure import explain, problem_of
from autopr_shell.interrupts import unwind_on_sigterm
from autopr_shell.progress import Progress

_COLOURS = {("diff ", "--- ", "+++ "): "1", ("@@",): "36", ("+",): "32", ("-",): "31"}


def show(text: str, stream: TextIO | None = None) -> None:
    text = printable(text)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        text = without_workflow_commands(text)
    print(text, file=stream or sys.stdout, flush=True)


def show_patch(patch: bytes, stream: TextIO | None = None) -> None:
    stream, text = stream or sys.stdout, printable(patch.decode(errors="replace")).removesuffix("\n")
    if stream.isatty() and not os.environ.get("NO_COLOR"):
        for line in text.split("\n") if text else ():
            colour = next((code for start, code in _COLOURS.items() if line.startswith(start)), "0")
            print(f"\x1b[{colour}m{line}\x1b[0m", file=stream, flush=True)
    elif text:
        show(text, stream)


def show_json(result: object) -> None:
    # Escaped inside the strings, so that the value is unchanged and a runner sees no command.
    print(json.dumps(result, indent=2, default=str).replace("##[", "##\\u005b"), flush=True)


def report(progress: Progress) -> None:
    show(fit_to_show(f"{'warning: ' * progress.warning}{progress.message}"), sys.stderr)


def ask(question: str) -> bool:
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def guarded(work: Callable[[], object], *, as_json: bool = False) -> int:
    unwind_on_sigterm()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows, or an ASCII locale, would refuse it
    try:
        work()
    except KeyboardInterrupt:
        return 130
    except SystemExit as stop:  # a command that has shown its own failures
        return stop.code if isinstance(stop.code, int) else 1
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        pass
    except Exception as error:
        if os.environ.get("AUTOPR_DEBUG") == "1":
            import traceback

            show(fit_to_show(traceback.format_exc()), sys.stderr)
        problem = problem_of(error)
        show(f"error: {explain(problem)}", sys.stderr)
        if as_json:
            show_json({"error": type(problem).__name__, "message": explain(problem)})
        return problem.exit_code
    return 0


def leave(code: int) -> NoReturn:
    """All is flushed and cleared up by now. Python would go on to take every module apart, which is slow."""
    os._exit(code)
