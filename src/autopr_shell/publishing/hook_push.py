"""Pushes a user's own branch through their pre-push hook, which is also how Git LFS uploads its objects."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autopr_core.errors.git import HookTimedOut
from autopr_core.github.push_hooks import diagnose_push
from autopr_core.github.repository import Route
from autopr_core.github.transport import push_problem
from autopr_shell.credentials import fit_to_show, is_secret_variable
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.github.api import persistently, token_for
from autopr_shell.github.remote import PUSH_OPTIONS, Remote, get_transport_config
from autopr_shell.interrupts import POLL, pause
from autopr_shell.progress import Progress, Report
from autopr_shell.scratch import scratch_folder

HOOK_TIMEOUT = 3_600.0  # a hook may run a whole test suite, or upload large files
_MAX_KEPT_OUTPUT = 20_000


def should_run_hooks(git: Git) -> bool:
    """Return whether there is a pre-push hook, as a file or in git's config. In Actions none is run."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        return False
    if git.path("hooks/pre-push").is_file():
        return True
    return git.ask("config", "--get-regexp", r"^hook\..*\.event$", "^pre-push$") is not None


@dataclass(frozen=True)
class HookPush:
    git: Git
    route: Route
    branch: str
    sha: str
    report: Report

    def run(self, compare_url: str) -> None:
        try:
            persistently(self._attempt_push)
        except Failed as failed:
            # A racing run may have pushed the commit, or only the reply was lost.
            if Remote.source(self.git, self.route).tip(self.branch) != self.sha:
                raise Failed(push_problem(failed.problem, self.branch, compare_url)) from failed

    def _attempt_push(self) -> None:
        with _open_private_directory() as directory:
            trace_path = directory / "trace.json"
            trace_path.touch()
            environment = self._build_environment() | {"GIT_TRACE2_EVENT": str(trace_path)}
            exit_code, output = self._run_git(
                self._build_command(directory), environment, directory / "output"
            )
            if exit_code:
                with trace_path.open(errors="replace") as trace:
                    raise Failed(diagnose_push(self.branch, self.route.source_remote, output, trace))

    def _build_command(self, directory: Path) -> list[str]:
        config = [*self.git.config, *get_transport_config(self.route.source)]
        if token := token_for(self.route.source):
            config += self._configure_token(token, directory / "credential")
        options = [part for key, value in config for part in ("-c", f"{key}={value}")]

        # A hook reads the local ref's name, so that is given whenever it is the described commit.
        ref = f"refs/heads/{self.branch}"
        source = ref if self.git.commit(ref) == self.sha else self.sha
        return ["git", *options, "push", *PUSH_OPTIONS, "--", self.route.source_remote, f"{source}:{ref}"]

    def _configure_token(self, token: str, path: Path) -> list[tuple[str, str]]:
        """Serve `token` from a credential helper, because a hook inherits git's environment and config."""
        path.touch(mode=0o600)
        path.write_text(f"username=x-access-token\npassword={token}\n")
        helper = f'!f() {{ if [ "$1" = get ]; then cat {shlex.quote(str(path))}; fi; }}; f'
        site = f"{self.route.source.server_url}/"
        # An empty value clears a list: no other helper may store the token, and no header may override it.
        return [
            (f"credential.{site}.helper", ""),
            (f"credential.{site}.helper", helper),
            (f"http.{site}.extraheader", ""),
        ]

    def _build_environment(self) -> dict[str, str]:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not is_secret_variable(name) and name != "AUTOPR_HEADERS"
        }
        if not token_for(self.route.source):  # gh is then the credential helper, and reads these
            for name in os.environ.keys() & {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}:
                environment[name] = os.environ[name]
        # git's errors are matched in English.
        return environment | {"GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "en"}

    def _run_git(self, command: list[str], environment: dict[str, str], output_path: Path) -> tuple[int, str]:
        """Report the output as it arrives, and return the exit code and the output's end.

        The output goes to a file, since a hook's background process would hold a pipe open.
        """
        deadline = time.monotonic() + HOOK_TIMEOUT
        output = ""
        with (
            output_path.open("ab") as writer,
            output_path.open(encoding="utf-8", errors="replace") as reader,
            subprocess.Popen(
                command,
                cwd=self.git.directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=writer,
                stderr=writer,
            ) as process,
        ):
            try:
                partial_line = ""
                while process.returncode is None:
                    pause()
                    if time.monotonic() > deadline:
                        raise Failed(HookTimedOut(self.branch, self.route.source_remote, HOOK_TIMEOUT))
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(POLL)
                    chunk = reader.read()
                    output = (output + chunk)[-_MAX_KEPT_OUTPUT:]
                    whole_lines, _, partial_line = (partial_line + chunk).rpartition("\n")
                    self._report_output(whole_lines)
                self._report_output(partial_line)
            finally:
                process.kill()
        return process.returncode, output

    def _report_output(self, text: str) -> None:
        if text.strip():
            self.report(Progress("create", fit_to_show(text)))


@contextmanager
def _open_private_directory() -> Iterator[Path]:
    if sys.platform == "win32":  # `scratch_folder` needs fcntl
        with tempfile.TemporaryDirectory() as name:
            yield Path(name)
    else:
        with scratch_folder() as directory:
            yield directory
