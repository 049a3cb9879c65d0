"""Runs git with a timeout. Callers use plumbing and NUL-separated output, which no user setting changes."""

import inspect
import os
import re
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import IO, Any, Self

from autopr_core.errors import Problem
from autopr_core.errors.git import DubiousOwnership, GitFailed, GitTimedOut, NotARepository
from autopr_core.errors.github import NotLoggedIn
from autopr_core.errors.system import MissingProgram
from autopr_core.github.repository import Remotes, parse_remotes
from autopr_core.github.transport import is_authentication_failure
from autopr_core.text import one_line
from autopr_shell.failure import Failed

TIMEOUT = 30.0


@dataclass(frozen=True)
class Git:
    directory: Path
    # Passed through the environment, so that a token is in no file and on no command line.
    config: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    timeout: float = TIMEOUT
    env: tuple[tuple[str, str], ...] = ()

    @classmethod
    def open(cls, directory: Path) -> Self:
        """The repository around `directory`, at the top of its work tree if it has one."""
        git = cls(directory)
        if os.environ.get("GITHUB_ACTIONS") == "true" and (workspace := os.environ.get("GITHUB_WORKSPACE")):
            # In a container job the workspace belongs to the runner's user.
            git = git.configured(("safe.directory", workspace))
        to_top = git.run("rev-parse", "--show-cdup").strip()
        return replace(git, directory=(directory / to_top).resolve())

    def configured(self, *settings: tuple[str, str]) -> Self:
        return replace(self, config=self.config + settings)

    def run(self, *args: str, stdin: str = "") -> str:
        """Bytes that are not UTF-8 survive as surrogates, so that any path can be handed back to git."""
        output = self.run_bytes(*args, stdin=stdin.encode(errors="surrogateescape"))
        return output.decode(errors="surrogateescape")

    def ask(self, *args: str) -> str | None:
        """For the commands that answer "no" with exit code 1."""
        done = self._complete(args, b"")
        if done.returncode > 1:
            raise Failed(self._diagnose(args[0], done.stderr))
        return None if done.returncode else done.stdout.decode(errors="surrogateescape").rstrip("\n")

    def run_bytes(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self._complete(args, stdin)
        if done.returncode:
            raise Failed(self._diagnose(args[0], done.stderr))
        return done.stdout

    @contextmanager
    def stream(self, *args: str, stdin: str = "") -> Iterator[IO[bytes]]:
        """For output that may not fit in memory. Read it to its end. `stdin` must fit in a pipe."""
        with self._process(args) as process:
            watchdog = threading.Timer(self.timeout, process.kill)
            watchdog.start()
            try:
                assert process.stdin and process.stdout
                process.stdin.write(stdin.encode())
                process.stdin.flush()
                yield process.stdout
                _, stderr = process.communicate()
                if watchdog.finished.is_set() or process.returncode < 0:
                    raise Failed(GitTimedOut(args[0], self.timeout))
                if process.returncode:
                    raise Failed(self._diagnose(args[0], stderr))
            finally:
                watchdog.cancel()

    def remotes(self) -> Remotes:
        return parse_remotes(self.ask("config", "--null", "--get-regexp", r"^remote\.|\.pushremote$") or "")

    def commit(self, name: str) -> str | None:
        """The full hash, or None if `name` is no commit here."""
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def path(self, name: str) -> Path:
        """Of something in the git folder, wherever a linked work tree or a setting has put it."""
        return (self.directory / self.run("rev-parse", "--git-path", name).rstrip("\n")).resolve()

    def contains(self, newer: str, older: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def current_branch(self) -> str | None:
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    def _complete(self, args: tuple[str, ...], stdin: bytes) -> subprocess.CompletedProcess[bytes]:
        with self._process(args) as process:
            try:
                stdout, stderr = process.communicate(stdin, self.timeout)
            except subprocess.TimeoutExpired as error:
                raise Failed(GitTimedOut(args[0], self.timeout)) from error
            return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    @contextmanager
    def _process(self, args: tuple[str, ...]) -> Iterator[subprocess.Popen[bytes]]:
        try:
            import git  # the import itself looks for the program
        except ImportError as error:
            raise Failed(MissingProgram("git", "https://git-scm.com")) from error
        # GitPython's own timeout refuses to run on Windows, so we take the process and time it here.
        handle = git.Git(self.directory).execute(
            ["git", *args],
            as_process=True,
            istream=subprocess.PIPE,
            env=self._environment(),
            **_get_unchecked_execution_options(git.Git.execute),
        )
        assert handle.proc
        with handle.proc as process:
            try:
                yield process
            finally:
                process.kill()

    def _environment(self) -> dict[str, str]:
        inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        config = [("core.fsmonitor", ""), *self.config]  # even diff-tree would run it, to read the index
        env = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(inherited + len(config))}
        env["GIT_FLUSH"] = "0"  # else git writes each commit to the pipe by itself
        for index, (key, value) in enumerate(config, inherited):
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return env | dict(self.env)

    def _diagnose(self, command: str, stderr: bytes) -> Problem:
        output = one_line(stderr.decode(errors="replace"))
        if owned := re.search(r"dubious ownership in repository at '(.*?)'", output):
            return DubiousOwnership(owned[1])
        if "not a git repository" in output:
            return NotARepository(str(self.directory))
        if is_authentication_failure(output):
            return NotLoggedIn(output)
        return GitFailed(command, output)


@cache
def _get_unchecked_execution_options(execute: Callable[..., object]) -> dict[str, Any]:
    """Return the keyword arguments that make GitPython's `execute` pass every argument to git.

    Its list of refused options grows between releases and includes ones that autopr needs, such as
    `init --template`. Callers write their options themselves and must keep untrusted values out of option
    positions. Releases before 3.3 have no such check in `execute`, and reject the keyword.
    """
    if "allow_unsafe_options" in inspect.signature(execute).parameters:
        return {"allow_unsafe_options": True}
    return {}
