"""Runs the tests on a change and on its base, and records what they show."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from autopr_core.secrets import redact
from autopr_core.testing.change import Change
from autopr_core.testing.changed import Touched, touched_tests
from autopr_core.testing.comparison import compare
from autopr_core.testing.evidence import Check, Names, untested
from autopr_core.testing.failures import FailureChange, find_changed_failures, merge_rerun
from autopr_core.testing.loading import go_module, load_error, unloaded
from autopr_core.testing.renumbering import renumbered
from autopr_core.testing.reports import read_results
from autopr_core.testing.runners import Runner
from autopr_core.testing.titles import titled
from autopr_core.testing.values import NO_TESTS, Edits, Results
from autopr_core.text import count
from autopr_shell.progress import Progress, Report
from autopr_shell.sandbox.change_reader import read_change
from autopr_shell.sandbox.workspace import Workspace

Selection = tuple[str, ...]  # test files; none means the whole suite

_WIND_DOWN = 0.5  # seconds left before the deadline for ending a run


class DeadlineError(Exception):
    """The deadline of the whole run came before a test run could finish."""


class Trials:
    """The runs of one command."""

    def __init__(
        self, workspace: Workspace, runner: Runner, timeout: float, deadline: float, report: Report
    ) -> None:
        self.workspace, self._timeout, self._deadline, self._report = workspace, timeout, deadline, report
        self._runner = runner
        self._module = go_module(workspace.original("go.mod").decode(errors="replace"))
        self._unrunnable: Check | None = None
        self._bases: dict[Selection, Results] = {}
        self._checked: list[tuple[Check, Selection, Results]] = []
        # These describe the latest `check`.
        self.change = Change({}, {})
        self.related: Sequence[str] = ()
        self.touched = Touched()
        self._runs: list[tuple[Selection, Results]] = []

    def results(self, check: Check) -> Results | None:
        return next((after for known, _, after in reversed(self._checked) if known == check), None)

    def get_selection(self, check: Check) -> Selection:
        return next(selection for known, selection, _ in reversed(self._checked) if known == check)

    def list_runs(self) -> list[tuple[Selection, Results]]:
        """Return the runs of the latest `check` that finished, narrowest first."""
        return [(selection, results) for selection, results in self._runs if not results.interruption]

    def read_file(self, path: str) -> bytes:
        """Return the content of `path` after the change, which is empty if there is no such file."""
        if path in self.change.edits:
            return self.change.get_content(path)
        return self.workspace.original(path)

    def find_load_error(self, after: Results | None) -> str:
        if not after or after.interruption:
            return ""
        groups = unloaded(after, self.touched)
        return load_error(min(groups), after) if groups else ""

    def is_conclusive(self, check: Check) -> bool:
        """Whether a step would show no more. A chain that names tests and fails may have stopped half-way."""
        after = self.results(check)
        if not after or self._runner.is_missing(after):
            return True
        return bool(after.cases and (after.is_clean or self._runner.kind))

    def check(self, edits: Edits, related: Sequence[str]) -> Check:
        """Widens from the change's own tests to the related ones to all, for as long as they finish."""
        if self._unrunnable:
            return self._unrunnable
        self._runs = []
        self.change = read_change(self.workspace, edits, self._runner.command)
        self.related = related
        self.touched = touched_tests(edits, self.change.originals, related, self._module)
        narrow = (self.select(paths, edits) for paths in (list(edits), [*related, *edits]))
        widest = None
        for selection in dict.fromkeys([*filter(None, narrow), ()]):
            base = self._bases.get(self.select_at_base(selection))
            if widest and base and base.ran.timed_out:
                break
            check = self._attempt(edits, selection)
            if check.feedback and not self._may_be_narrowing(check, selection):
                return check
            after = self.results(check)
            if after and self._runner.is_missing(after):
                self._unrunnable = check
            if not after or after.ran.timed_out or after.lacks_program:
                return widest or check
            widest = check
        assert widest
        return widest

    def _may_be_narrowing(self, check: Check, selection: Selection) -> bool:
        """Some files alone can miss a coverage threshold, all be skipped, or lie in another Go module."""
        after = self.results(check)
        if not selection or not after or after.interruption or after.named("failed"):
            return False
        return bool(after.named("passed")) or self.get_base_results(selection) is NO_TESTS

    def _attempt(self, edits: Edits, selection: Selection) -> Check:
        if not (after := self._run(edits, selection, "with the change")):
            return Check(untested("the time ran out before the tests could run"), None)
        before = (
            None if after.is_clean or self._runner.is_missing(after) else self.get_base_results(selection)
        )
        check = self.compare_results(selection, before, after)
        if before and self._needs_rerun(check, before, after):
            again = self._run(edits, selection, "again, in case a failure is flaky")
            after = merge_rerun(after, again) if again else after
            check = self.compare_results(selection, before, after)
        self._runs.append((selection, after))
        self._checked.append((check, selection, after))
        return check

    def _needs_rerun(self, check: Check, before: Results, after: Results) -> bool:
        """Return whether a failure is new or differs from the base's. Load errors are not rerun."""
        if after.interruption:
            return False
        if check.feedback:
            return bool(after.named("failed") - after.groups) or not after.cases
        before = renumbered(before, after, self.touched)
        return bool(find_changed_failures(before, after, self.touched, FailureChange.ALTERED))

    def compare_results(self, selection: Selection, before: Results | None, after: Results) -> Check:
        touched = self.touched
        if not titled(after.cases, touched.titles):  # a file outside the suite still runs when it is named
            passed = [name for _, results in self._runs for name in results.named("passed")]
            touched = replace(touched, titles=frozenset()) if titled(passed, touched.titles) else touched
        flaky = after.flaky.union(*(results.flaky for _, results in self._runs))
        check = compare(before, replace(after, flaky=flaky), touched, is_script=not self._runner.kind)
        sandbox = self.workspace.sandbox.name
        command = redact(self._runner.preparation + self._runner.command)
        evidence = replace(check.evidence, sandbox=sandbox, command=command, only=Names.of(selection))
        return Check(evidence, check.feedback)

    def select(self, paths: list[str], edits: Edits) -> Selection:
        return self._runner.select(path for path in paths if edits.get(path, self.workspace.files.get(path)))

    def select_at_base(self, selection: Selection) -> Selection:
        return self._runner.at_base(selection, self.workspace.files)

    def get_base_results(self, selection: Selection) -> Results | None:
        existing = self.select_at_base(selection)
        if selection and not existing:
            return NO_TESTS
        if existing not in self._bases and (results := self._run({}, existing, "at the base")):
            self._bases[existing] = results
        return self._bases.get(existing)

    def run_or_raise(self, edits: Edits, selection: Selection, when: str, limit: float = math.inf) -> Results:
        """Run `selection` on `edits` for at most `limit` seconds. `when` completes the progress message."""
        results = self._run(edits, selection, when, limit)
        if not results:
            raise DeadlineError
        return results

    def _run(self, edits: Edits, selection: Selection, when: str, limit: float = math.inf) -> Results | None:
        """None if the deadline came first, which says nothing about the code."""
        self.workspace.show(edits)
        limit = min(limit, self._timeout)
        timeout = min(limit, self._deadline - time.monotonic() - _WIND_DOWN)
        if timeout <= 0:
            return None
        what = count(len(selection), "test file") if selection else "the tests"
        by = f", by {self._runner.command} alone" if self._runner.from_script else ""
        self._report(Progress("test", f"Running {what} {when}{by}"))
        command = self._runner.invocation(selection, self.workspace.report_path)
        ran, reports = self.workspace.run_reporting(command, timeout, in_tree=self._runner.leaves_reports)
        if ran.timed_out and timeout < limit:
            return None
        return read_results(
            ran,
            reports,
            self.workspace.directory,
            expects_cases=bool(self._runner.kind),
            stops_early=self._runner.stops_early,
        )
