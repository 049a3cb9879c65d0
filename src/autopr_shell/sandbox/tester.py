"""Finds the test command, and gives the verdict on a change."""

from collections.abc import Sequence
from dataclasses import replace

from autopr_core.testing.advice import FIX_THE_FAILURES, choose_next_step, explain_untested
from autopr_core.testing.chains import runner_step
from autopr_core.testing.detection import choose_command, npm_script, npm_scripts
from autopr_core.testing.evidence import Check, Evidence, untested
from autopr_core.testing.gaps import Goal, apply_gaps, describe_unloaded_code
from autopr_core.testing.probes import build_file_probe
from autopr_core.testing.roles import is_code
from autopr_core.testing.runners import Runner, presence_test, recognise
from autopr_core.testing.syntax import report_syntax_error
from autopr_core.testing.values import Edits
from autopr_core.testing.visibility import VIRTUAL_ENVIRONMENTS
from autopr_shell.progress import Report
from autopr_shell.sandbox.probing import ProbeRunner
from autopr_shell.sandbox.proof import Prover
from autopr_shell.sandbox.syntax import find_syntax_errors
from autopr_shell.sandbox.trials import DeadlineError, Trials
from autopr_shell.sandbox.workspace import Workspace


def detect_command(workspace: Workspace) -> str | None:
    # Asked in the sandbox, because an environment made on the host may not work in a container.
    own = (f"{name}/bin/python" for name in VIRTUAL_ENVIRONMENTS)
    working = (python for python in own if workspace.run(f"test -x {python}", 30).exit_code == 0)
    return choose_command(
        workspace.files,
        package=_package(workspace),
        makefile=workspace.original("Makefile").decode(errors="replace"),
        python=next(working, "python3"),
    )


def missing_program(workspace: Workspace, command: str) -> str | None:
    test = presence_test(command, npm_script(_package(workspace)))
    return test[0] if test and workspace.run(test[1], 30).exit_code else None


def runner_of(workspace: Workspace, command: str) -> Runner:
    return recognise(command, npm_script(_package(workspace)), workspace.files)


def detect_step(workspace: Workspace, command: str) -> Runner | None:
    scripts = npm_scripts(_package(workspace))
    return runner_step(scripts, workspace.files) if command == "npm test" else None


def _package(workspace: Workspace) -> str:
    return workspace.original("package.json").decode(errors="replace")


class Tester:
    """Judges by the whole command, and by its `step` where the whole names no tests."""

    __test__ = False  # pytest would collect it

    def __init__(
        self,
        workspace: Workspace,
        command: str,
        timeout: float,
        deadline: float,
        report: Report,
        step: Runner | None = None,
    ) -> None:
        self._whole = Trials(workspace, runner_of(workspace, command), timeout, deadline, report)
        self._step = Trials(workspace, step, timeout, deadline, report) if step else None
        self._loaded_paths: set[str] = set()
        # These describe the latest `check`: the command that decided it, its result, and the whole chain.
        self._trials = self._whole
        self._check = Check(untested("no test has run"), None)
        self._whole_command = ""
        self._whole_passed = False

    def check(self, edits: Edits, related: Sequence[str]) -> Check:
        """Run the tests on `edits`. The feedback asks the model for a repair."""
        self._trials, self._check = self._run_tests(edits, related)
        check = self._check
        if check.evidence.verdict == "failed":
            return self._explain_failure(check)
        return self._check_syntax(check)

    def prove(self, check: Check, goal: Goal) -> Check:
        """Complete the result of the latest `check`. The feedback asks the model for missing evidence."""
        proof = self._collect_evidence(check.evidence, goal)
        evidence = self._add_chain(self._add_next_step(proof.evidence))
        return Check(evidence, proof.feedback)

    def explain(self, evidence: Evidence) -> str:
        """Return the terminal's message for an untested verdict of `prove`."""
        after = self._trials.results(self._check)
        load_error = self._trials.find_load_error(after)
        return explain_untested(evidence, after, load_error)

    def _run_tests(self, edits: Edits, related: Sequence[str]) -> tuple[Trials, Check]:
        whole = self._whole.check(edits, related)
        results = self._whole.results(whole)
        self._whole_passed = bool(results and results.is_clean)
        self._whole_command = whole.evidence.command
        if not self._step or whole.feedback or self._whole.is_conclusive(whole):
            return self._whole, whole
        step = self._step.check(edits, related)
        if step.evidence.verdict == "untested":
            return self._whole, whole
        return self._step, step

    def _collect_evidence(self, evidence: Evidence, goal: Goal) -> Check:
        after = self._trials.results(self._check)
        if evidence.verdict != "passed" or not after:
            return Check(evidence, None)
        selection = self._trials.get_selection(self._check)
        before = self._trials.get_base_results(selection)
        evidence = self._trials.compare_results(selection, before, after).evidence
        if evidence.verdict != "passed":
            return Check(evidence, None)
        step = self._step if self._trials is self._whole else None
        prover = Prover(self._trials, step, self._trials.change, selection, before, after)
        return prover.prove(evidence, goal)

    def _explain_failure(self, check: Check) -> Check:
        """Do not blame the change for tests that fail on another copy of the project."""
        change = self._trials.change
        paths = [path for path in change.source_paths if change.edits[path]]
        after = self._trials.results(check)
        if not paths or not change.test_edits or not after or after.interruption:
            return check
        if self._loaded_paths.intersection(paths) or self._is_any_loaded(paths):
            self._loaded_paths.update(paths)
            return check
        if not after.cases and self._fails_without_test_edits():  # such as a linter in the command
            return check
        gap = describe_unloaded_code(paths)
        syntax_check = self._check_syntax(Check(apply_gaps(check.evidence, [gap]), None))
        return Check(syntax_check.evidence, syntax_check.feedback or f"{check.feedback}\n\n{gap.request}")

    def _fails_without_test_edits(self) -> bool:
        edits = self._trials.change.edits_without_tests
        try:
            return not self._trials.run_or_raise(edits, (), "in their original version").is_clean
        except DeadlineError:
            return True

    def _is_any_loaded(self, paths: list[str]) -> bool:
        change = self._trials.change
        probes = [build_file_probe(path, change.get_content(path)) for path in paths]
        try:
            return ProbeRunner(self._trials, change.edits, self._trials.list_runs()).is_any_reached(probes)
        except DeadlineError:
            return True

    def _check_syntax(self, check: Check) -> Check:
        change = self._trials.change
        for path, error in find_syntax_errors(self._trials.workspace, change).items():
            # Passing tests that load the file show that the project compiles a dialect.
            is_dialect = check.evidence.verdict == "passed" and is_code(path) and self._is_any_loaded([path])
            if not is_dialect:
                return report_syntax_error(check.evidence, path, error)
        return check

    def _add_next_step(self, evidence: Evidence) -> Evidence:
        if evidence.verdict == "passed" or evidence.next_step:
            return evidence
        if evidence.verdict == "failed":
            return replace(evidence, next_step=FIX_THE_FAILURES)
        after = self._trials.results(self._check)
        return replace(evidence, next_step=choose_next_step(after, self._trials.find_load_error(after)))

    def _add_chain(self, evidence: Evidence) -> Evidence:
        if self._trials is self._whole:
            return evidence
        return replace(evidence, step_of=self._whole_command, whole_passed=self._whole_passed)
