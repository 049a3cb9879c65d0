"""Finds the tests that concern a change and do not pass with it, although it did not break them."""

import re
from dataclasses import dataclass

from autopr_core.testing import failures
from autopr_core.testing.failures import FailureChange
from autopr_core.testing.gaps import Goal
from autopr_core.testing.probes import build_source_probes, has_probe_message
from autopr_core.testing.reach import list_cases_of
from autopr_core.testing.renumbering import renumbered
from autopr_core.testing.roles import FileRole
from autopr_core.testing.titles import declared
from autopr_core.testing.values import Results
from autopr_shell.sandbox.probing import ProbeRunner
from autopr_shell.sandbox.trials import Selection, Trials

_EXCLUDED_TESTS_TIMEOUT = 120.0
_MOST_SEARCHED_FILES = 50


@dataclass
class RemainingFailureFinder:
    """Examines the latest `check` of `trials`."""

    trials: Trials
    goal: Goal

    def find_failures(self, selection: Selection, before: Results | None, after: Results) -> set[str]:
        """`before` and `after` are the results of `selection` at the base and with the change."""
        names = self._find_unmet_issue_tests(after)
        if before:
            names |= self._find_related_failures(selection, before, after)
        if not selection:  # else the whole suite did not finish, and any test can be missing
            names |= self._find_excluded_failures(after)
        return names

    def _find_unmet_issue_tests(self, after: Results) -> set[str]:
        """Return the tests that the issue names and that fail, are skipped or do not run."""
        if not (after.cases and self.goal.needs_regression_test):
            return set()
        words = set(re.findall(r"\b(?:test_|[Tt]est[A-Z])\w+", self.goal.issue_text))
        names = set()
        for path in self.trials.workspace.find_files_containing(words):
            for title in declared(path, self.trials.read_file(path)) & words:
                cases = list_cases_of(path, title, after, self.trials.touched)
                if not cases & after.named("passed"):
                    names |= cases or {f"{path}::{title}"}
        return names

    def _find_related_failures(self, selection: Selection, before: Results, after: Results) -> set[str]:
        """Return the old failures that the change alters, or that are about a changed function."""
        touched = self.trials.touched
        before = renumbered(before, after, touched)
        names = failures.find_changed_failures(before, after, touched, FailureChange.ALTERED)
        candidates = after.named("failed") - after.groups - names
        if not (candidates and self.goal.needs_regression_test):
            return names
        callers = self._find_callers(selection, after, candidates)
        for name in candidates:
            for path, functions in self.trials.change.changed_functions.items():
                function_names = {function.name for function in functions} | callers.get(name, set())
                if failures.fails_on_functions(after.cases[name], path, function_names, self._read_text):
                    names.add(name)
        return names

    def _find_callers(self, selection: Selection, after: Results, names: set[str]) -> dict[str, set[str]]:
        """For each assertion failure in `names`, find the calls through which its test reaches a probe."""
        names = {name for name in names if failures.is_assertion_failure(after.cases[name])}
        change = self.trials.change
        probes = [probe for probe in build_source_probes(change) if probe.function]
        if not (names and probes):
            return {}
        files = list({name.partition("::")[0] for name in names})
        narrow_selection = self.trials.select(files, change.edits)
        if len(narrow_selection) == len(files):
            selection = narrow_selection
        probed = ProbeRunner(self.trials, change.edits, []).run_probes(probes, selection, after)
        cases = [probed.cases[name] for name in names & probed.cases.keys()]
        reached = [case for case in cases if has_probe_message(case.detail)]
        return {case.name: failures.list_failing_calls(case, self._read_text) for case in reached}

    def _find_excluded_failures(self, after: Results) -> set[str]:
        """Run the edited and related pytest files that the test command leaves out."""
        excluded = self._list_excluded_files(after)
        if not excluded:
            return set()
        change = self.trials.change
        when = "that the command leaves out"
        with_change = self.trials.run_or_raise(change.edits, excluded, when, _EXCLUDED_TESTS_TIMEOUT)
        if not with_change.named("failed"):
            return set()
        at_base = self.trials.run_or_raise({}, excluded, f"{when}, at the base", _EXCLUDED_TESTS_TIMEOUT)
        broken = with_change.named("failed") & at_base.named("passed")
        return broken | self._find_related_failures(excluded, at_base, with_change)

    def _list_excluded_files(self, after: Results) -> Selection:
        reported_files = {name.partition("::")[0] for name in after.cases}
        if not any(path.endswith(".py") for path in reported_files):
            return ()
        excluded = []
        change = self.trials.change
        function_names = {function.name for each in change.changed_functions.values() for function in each}
        users = self.trials.workspace.find_files_containing(function_names)[:_MOST_SEARCHED_FILES]
        for path in {*self.trials.related, *change.list_paths(FileRole.TEST), *users}:
            is_python_test = path.endswith(".py") and declared(path, self.trials.read_file(path))
            is_reported = any(f"/{path}".endswith(f"/{file}") for file in reported_files)
            if is_python_test and path in self.trials.workspace.files and not is_reported:
                excluded.append(path)
        return tuple(sorted(excluded))

    def _read_text(self, path_suffix: str) -> str:
        for path in [*self.trials.change.edits, *self.trials.workspace.files]:
            if f"/{path}".endswith(f"/{path_suffix}"):
                return self.trials.read_file(path).decode(errors="replace")
        return ""
