"""Starts the sandbox, and tries the test command in it as `solve` would run it."""

import time
from contextlib import ExitStack

from autopr_core.doctor.findings import Checks, Finding, passed, skipped, waiting_for
from autopr_core.doctor.machine import judge_tests
from autopr_core.testing.advice import SET_A_COMMAND
from autopr_core.testing.reports import read_results
from autopr_core.testing.runners import Runner
from autopr_core.testing.values import Results
from autopr_shell.doctor.attempt import attempt
from autopr_shell.git import Git
from autopr_shell.progress import Progress, Report
from autopr_shell.sandbox.choose import Sandbox, choose_sandbox
from autopr_shell.sandbox.tester import detect_step, runner_of
from autopr_shell.sandbox.workspace import Workspace
from autopr_shell.settings import Settings
from autopr_shell.solving.bench import Bench

TRIAL_SECONDS = 10.0
_PATIENCE = 6  # times as long for one file, which may need the whole project compiled


def check_sandbox(git: Git | None, settings: Settings, report: Report) -> Checks:
    sandbox: Sandbox | None = None

    def start() -> Finding:
        nonlocal sandbox
        # `auto` gives up without a word; asked for by name, bubblewrap says what is wrong.
        sandbox = choose_sandbox(settings.sandbox, settings.sandbox_image) or choose_sandbox("bwrap", None)
        if not sandbox or sandbox.name == "none":
            return skipped("It is off, so a model's code runs unconfined.", "Unset AUTOPR_SANDBOX.")
        return passed(f"{sandbox.name} works.")

    checks = {"sandbox": attempt(start)}
    if not (git and sandbox):
        return checks | waiting_for("sandbox" if git else "repository", ["tests"])
    return checks | {"tests": attempt(lambda: _try_tests(git, settings, sandbox, report))}


def _try_tests(git: Git, settings: Settings, sandbox: Sandbox | None, report: Report) -> Finding:
    if not (head := git.commit("HEAD")):
        return skipped("There is no commit to test yet.")
    deadline = time.monotonic() + settings.max_seconds
    with ExitStack() as cleanup:
        bench = Bench(git, head, settings, sandbox, lambda _: True, deadline, cleanup, report)
        workspace = bench.workspace
        if not (command := bench.test_command):
            return skipped(
                "No test command is set or was found, so a fix would be an untested draft.",
                SET_A_COMMAND,
            )
        finding = _try(workspace, runner_of(workspace, command), report)
        if (
            finding.status == "passed"
            or settings.test_command
            or not (step := detect_step(workspace, command))
        ):
            return finding
        return _try(workspace, step, report)


def _try(workspace: Workspace, runner: Runner, report: Report) -> Finding:
    command = runner.preparation + runner.command
    report(Progress("doctor", f"Trying {command} for up to {TRIAL_SECONDS:g} s"))
    results = _run(workspace, runner, (), TRIAL_SECONDS)
    if results.ran.timed_out and (first := runner.select(workspace.files)[:1]):
        report(Progress("doctor", f"Trying {first[0]} alone for up to {_PATIENCE * TRIAL_SECONDS:g} s"))
        narrowed = _run(workspace, runner, first, _PATIENCE * TRIAL_SECONDS)
        if not narrowed.found_nothing:  # that would be our choice of file, and no fault of the command
            return judge_tests(command, narrowed, only=first[0])
    return judge_tests(command, results)


def _run(workspace: Workspace, runner: Runner, selection: tuple[str, ...], seconds: float) -> Results:
    workspace.show({})
    command = runner.invocation(selection, workspace.report_path)
    ran, reports = workspace.run_reporting(command, seconds, in_tree=runner.leaves_reports)
    return read_results(ran, reports, workspace.directory, expects_cases=bool(runner.kind))
