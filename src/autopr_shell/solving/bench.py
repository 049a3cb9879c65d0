"""Where code runs. The sandboxed copy is made, and removed, while the model is at work."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from autopr_core.errors.solving import SetupFailed
from autopr_core.secrets import redact
from autopr_core.testing.advice import GIVE_IT_TOOLS, SET_A_COMMAND, explain_untested
from autopr_core.testing.evidence import Check, Evidence, untested
from autopr_core.testing.gaps import Goal
from autopr_core.testing.values import Edits
from autopr_core.text import clip
from autopr_shell.background import Held, in_background
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.interrupts import POLL, pause
from autopr_shell.progress import Progress, Report
from autopr_shell.sandbox.choose import Sandbox
from autopr_shell.sandbox.tester import Tester, detect_command, detect_step, missing_program
from autopr_shell.sandbox.workspace import Workspace, open_workspace
from autopr_shell.settings import Settings

RUN_TIMEOUT = 120.0


@dataclass
class Bench:
    git: Git
    base: str
    settings: Settings
    sandbox: Sandbox | None
    may_set_up: Callable[[str], bool]
    deadline: float
    cleanup: ExitStack
    report: Report
    compared_with: str | None = None  # an ancestor of `base`, for evidence about all the work since

    def __post_init__(self) -> None:
        # A repository's own command is a stranger's, so it does not decide what is mounted.
        own = "" if "test_command" in self.settings.from_file else self.settings.test_command or ""
        self._earlier: Edits = {}
        self._copy: Held[Workspace] | None = None
        if self.sandbox:
            opening = open_workspace(
                self.git,
                self.base,
                self.sandbox,
                self.settings.sandbox_mounts,
                own,
                self.settings.sandbox_copy,
            )
            self._copy = self.cleanup.enter_context(in_background(opening))

    @cached_property
    def workspace(self) -> Workspace:
        assert self.sandbox and self._copy
        self.report(Progress("test", f"Copying the repository into the sandbox ({self.sandbox.name})"))
        while not wait([self._copy.entered], POLL).done:
            pause()
        workspace = self._copy.entered.result()
        if (command := self.settings.setup_command) and self.may_set_up(command):
            self.report(Progress("test", f"Setting up: {command}"))
            ran = workspace.set_up(command, self._within(self.settings.test_timeout))
            if ran.exit_code:
                raise Failed(SetupFailed(clip(redact(ran.output).strip(), 2_000)))
        return workspace

    @cached_property
    def test_command(self) -> str | None:
        return (self.settings.test_command or detect_command(self.workspace)) if self.sandbox else None

    @cached_property
    def tester(self) -> Tester | None:
        if command := self.test_command:
            self._earlier = self.workspace.rewind(self.compared_with) if self.compared_with else {}
            step = None if self.settings.test_command else detect_step(self.workspace, command)
            return Tester(
                self.workspace, command, self.settings.test_timeout, self.deadline, self.report, step
            )
        return None

    def get_ready(self) -> None:
        """Whatever stands in the way of testing shows now, before the edits are paid for."""
        if self.test_command and (program := missing_program(self.workspace, self.test_command)):
            note = f"The sandbox lacks {program}, so the fix may end as an untested draft.\n→ {GIVE_IT_TOOLS}"
            self.report(Progress("test", note, warning=True))

    def run(self, command: str, edits: Edits) -> str:
        if not self.sandbox:
            return "There is no sandbox, so nothing can be run."
        ran = self.workspace.run_tool_call(command, {**self._earlier, **edits}, self._within(RUN_TIMEOUT))
        ending = "timed out" if ran.timed_out else f"exit code {ran.exit_code}"
        return f"{redact(ran.output)}\n[{ending}]".lstrip()

    def check(self, edits: Edits, related: Sequence[str]) -> Check:
        if self.tester:
            return self.tester.check({**self._earlier, **edits}, related)
        if self.sandbox:
            return Check(untested("no test command is set or was found", SET_A_COMMAND), None)
        return Check(untested("no sandbox works here", "Run `autopr doctor` to see why."), None)

    def prove(self, check: Check, goal: Goal) -> Check:
        return self.tester.prove(check, goal) if self.tester else check

    def finish(self, evidence: Evidence) -> None:
        """Explain an untested verdict, and start removing the copy."""
        if evidence.verdict == "untested":
            message = self.tester.explain(evidence) if self.tester else explain_untested(evidence, None, "")
            self.report(Progress("test", message))
        if self._copy:
            self._copy.unwanted.set()

    def _within(self, seconds: float) -> float:
        return max(min(seconds, self.deadline - time.monotonic()), 1)
