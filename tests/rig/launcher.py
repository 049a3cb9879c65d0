"""Runs autopr in a process of its own, forked from one that has the imports behind it.

Importing is most of a short command's time. A test of what is imported starts the real program instead.
"""

import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import autopr_core
import autopr_shell
import entrypoints

AUTOPR = Path(sys.executable).with_name("autopr")
_OF_EXTRAS = ("embeddings", "semantic", "server", "mcp")
OUR_MODULES = [
    module.name
    for package in (autopr_core, autopr_shell, entrypoints)
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    if not set(module.name.split(".")) & set(_OF_EXTRAS)
]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [*OUR_MODULES, "git", "openai", "httpcore2", "anyio._backends._asyncio", "truststore", __name__]
)


def _short_wait(_):
    return 0.02


_QUICK = {"autopr_shell.retrying.backoff": _short_wait}


@dataclass
class Started:
    """A running command. It leads a session of its own, so all that it starts can be found."""

    process: multiprocessing.Process
    folder: tempfile.TemporaryDirectory
    args: list

    @property
    def pid(self):
        return self.process.pid

    def finish(self, timeout=300):
        self.process.join(timeout)
        if self.process.is_alive():
            os.killpg(self.pid, signal.SIGKILL)
            raise subprocess.TimeoutExpired(self.args, timeout)
        with self.folder as folder:
            output = [Path(folder, name).read_text(errors="replace") for name in ("out", "err")]
        return subprocess.CompletedProcess(self.args, self.process.exitcode, *output)


def start(args, cwd, env, stdin="", constants=None, cold=False, program=AUTOPR):
    """`args` are the command line's, or None for the action. `constants` shortens waits, by dotted name."""
    folder = tempfile.TemporaryDirectory(prefix="launcher-")
    for name, text in {"in": stdin, "out": "", "err": ""}.items():
        Path(folder.name, name).write_text(text)
    env = {name: str(value) for name, value in env.items()}
    args = args and [str(arg) for arg in args]
    process = _FORKS.Process(
        target=_run, args=(args, cwd, env, folder.name, _QUICK | (constants or {}), cold, program)
    )
    process.start()
    return Started(process, folder, args)


def _run(args, cwd, env, folder, constants, cold, program):
    from entrypoints import action, console
    from entrypoints.cli.main import main

    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, (stream, name, mode) in enumerate(
        [("stdin", "in", "r"), ("stdout", "out", "a"), ("stderr", "err", "a")]
    ):
        with Path(folder, name).open(mode) as file:
            os.dup2(file.fileno(), number)
        setattr(sys, stream, os.fdopen(number, mode, encoding="utf-8", closefd=False))
    if cold:
        os.execv(program, [program, *args])
    for name, value in constants.items():
        module, _, constant = name.rpartition(".")
        getattr(sys.modules[module], constant)  # a misspelt name must not pass
        setattr(sys.modules[module], constant, value)
    if args is None:
        console.leave(console.guarded(action.main))
    main(args)
