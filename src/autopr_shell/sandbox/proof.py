"""Collects the positive evidence for a change with which no test newly fails."""

from dataclasses import dataclass, replace

from autopr_core.testing import gaps
from autopr_core.testing.change import Change
from autopr_core.testing.evidence import Check, Evidence, Names, Regression
from autopr_core.testing.failures import is_assertion_failure, merge_rerun
from autopr_core.testing.gaps import Gap, Goal
from autopr_core.testing.probes import (
    INVALID_CONTENT,
    Probe,
    build_file_probe,
    build_source_probes,
    build_usage_probes,
)
from autopr_core.testing.regression import is_new_behavior_proven, judge_existing_tests, judge_regression
from autopr_core.testing.renames import find_missing_names, find_removed_names, tests_only_follow_renames
from autopr_core.testing.renumbering import renumbered
from autopr_core.testing.roles import FileRole, classify_path, is_code
from autopr_core.testing.titles import declared, titled
from autopr_core.testing.values import Edited, Results
from autopr_shell.sandbox.probing import ProbeRunner
from autopr_shell.sandbox.remaining_failures import RemainingFailureFinder
from autopr_shell.sandbox.trials import DeadlineError, Selection, Trials


@dataclass
class Prover:
    """Examines `change`, whose widest test run was `selection` with the results `before` and `after`."""

    trials: Trials
    step: Trials | None  # the test runner alone, if `trials` runs it in a chain
    change: Change
    selection: Selection
    before: Results | None
    after: Results

    def prove(self, evidence: Evidence, goal: Goal) -> Check:
        """Complete `evidence`. The feedback asks the model for what is missing."""
        found: list[Gap | None] = []
        try:
            regression, proving = self._check_regression()
            evidence = replace(evidence, regression=regression, proving=proving)
            contradicted = self._find_contradicted_tests() | self._find_changed_doctests()
            evidence = replace(evidence, contradicted=Names.of(contradicted))
            if contradicted and not is_new_behavior_proven(evidence, contradicted, self.before, self.after):
                found.append(gaps.describe_altered_tests(contradicted))
            found.append(self._check_execution(regression))
            finder = RemainingFailureFinder(self.trials, goal)
            remaining = finder.find_failures(self.selection, self.before, self.after)
            if remaining:
                found.append(gaps.describe_remaining_failures(remaining))
            if goal.needs_regression_test and not self._is_documentation():
                found.append(gaps.describe_missing_regression(regression))
        except DeadlineError:
            found.append(gaps.describe_timeout())
        missing = [gap for gap in found if gap]
        requests = "\n".join(gap.request for gap in missing if gap.request)
        return Check(gaps.apply_gaps(evidence, missing), requests or None)

    def _is_documentation(self) -> bool:
        change = self.change
        return not (change.source_paths or change.test_edits or change.list_paths(FileRole.CONFIG))

    def _check_regression(self) -> tuple[Regression, Names]:
        """Look for a test, new or existing, that fails without the change and passes with it."""
        tests = self.change.test_edits
        if not self.change.source_paths and tests.keys() == self.change.edits.keys():
            return "no_fix", Names()
        regression: Regression = "no_test"
        if any(tests.values()):
            selection = self.trials.select(list(tests), tests)
            if len(selection) != len(tests):  # a fixture or a helper may serve any test
                selection = self.selection
            without = self.trials.run_or_raise(tests, selection, "without the fix")
            touched = self.trials.touched
            regression, proving = judge_regression(self.before, without, self.after, touched)
            if regression in ("proven", "unloadable"):
                return regression, proving
        if self.before and judge_existing_tests(self.before, self.after) is not None:
            # A flaky test must not count as fixed.
            selection = self.trials.select_at_base(self.selection)
            again = self.trials.run_or_raise({}, selection, "at the base again")
            fixed = judge_existing_tests(merge_rerun(self.before, again), self.after)
            if fixed is not None:
                return "proven", Names.of(fixed)
        return regression, Names()

    def _find_contradicted_tests(self) -> set[str]:
        """Return the edited tests whose original version fails on the changed source, twice."""
        paths = self.change.altered_test_paths
        # Even a new test file can patch the code under test, and so make an old failure pass.
        has_fixed_tests = self.before and judge_existing_tests(self.before, self.after) is not None
        if not paths and not (has_fixed_tests and self.change.test_edits):
            return set()
        selection = self.trials.select(paths, {})
        if has_fixed_tests or len(selection) != len(paths):
            selection = self.trials.select_at_base(self.selection)
        edits = self.change.edits_without_tests
        original = self.trials.run_or_raise(edits, selection, "in their original version")
        failures = self._list_original_failures(original)
        cases = [original.cases[name] for name in failures & original.cases.keys() - original.groups]
        is_rename = tests_only_follow_renames(self.change) and not any(map(is_assertion_failure, cases))
        if not failures or is_rename:
            return set()
        again = self.trials.run_or_raise(edits, selection, "in their original version again")
        return self._list_original_failures(merge_rerun(original, again))

    def _list_original_failures(self, original: Results) -> set[str]:
        if original.interruption or not original.cases:
            return set() if original.is_clean else set(self.change.test_edits)
        original = renumbered(original, self.after, self.trials.touched)
        failures = original.named("failed") - self.after.named("failed")
        return {name for name in failures if "[XPASS(strict)]" not in original.cases[name].detail}

    def _find_changed_doctests(self) -> set[str]:
        """Return the files with a rewritten doctest that the test command runs, or may run."""
        if not self.change.source_paths:
            return set()
        reported_files = {name.partition("::")[0] for name in self.after.cases}
        is_unknown = not reported_files and "doctest" in self.change.commands
        return {path for path in self.change.changed_doctest_paths if path in reported_files or is_unknown}

    def _check_execution(self, regression: Regression) -> Gap | None:
        change = self.change
        probes = build_source_probes(change)
        if not change.source_paths and regression != "proven":
            probes = self._build_file_probes(change.list_paths(FileRole.CONFIG))
        probes += self._build_file_probes(self._list_unseen_test_files())
        probes = list(dict.fromkeys(probes + self._build_usage_probes()))
        unexecuted = self._find_unexecuted(probes) + self._find_unexecuted_deletions()
        if unexecuted:
            return gaps.describe_unexecuted_code({probe.label for probe in unexecuted})
        if self._is_documentation() and not self.after.cases and self._is_command_idle():
            return gaps.describe_idle_command()
        return None

    def _build_usage_probes(self) -> list[Probe]:
        """Probe the code that still mentions a function, a type or a constant that the change removes."""
        probes = []
        for source_path in self.change.source_paths:
            removed_names = find_removed_names(self.change, source_path)
            for path in self.trials.workspace.find_files_containing(removed_names):
                if not is_code(path) or classify_path(path) is not FileRole.SOURCE:
                    continue
                content = self.trials.read_file(path)
                names = find_missing_names(path, content.decode(errors="replace"), source_path, removed_names)
                probes += build_usage_probes(path, content, names)
        return probes

    def _build_file_probes(self, paths: list[str]) -> list[Probe]:
        return [
            build_file_probe(path, self.change.get_content(path)) for path in paths if self.change.edits[path]
        ]

    def _list_unseen_test_files(self) -> list[str]:
        """Return the files that declare new tests of which no run reported any."""
        baselines = self.trials.list_runs()
        reported = [name for _, results in baselines for name in results.cases]
        paths = []
        for path in self.change.list_paths(FileRole.TEST):
            old_titles = declared(path, self.change.originals.get(path, b""))
            new_titles = declared(path, self.change.get_content(path)) - old_titles
            if new_titles and not titled(reported, new_titles):
                paths.append(path)
        return paths

    def _find_unexecuted(self, probes: list[Probe]) -> list[Probe]:
        edits = self.change.edits
        runner = ProbeRunner(self.trials, edits, self.trials.list_runs())
        unexecuted = runner.find_unexecuted(probes)
        if not (unexecuted and runner.is_inconclusive and self.step):
            return unexecuted
        baseline = self.step.run_or_raise(edits, (), "with the change")
        return ProbeRunner(self.step, edits, [((), baseline)]).find_unexecuted(unexecuted)

    def _find_unexecuted_deletions(self) -> list[Probe]:
        """The tests vouch for a deletion only if they executed the file at the base."""
        paths = [path for path in self.change.source_paths if not self.change.edits[path]]
        probes = [build_file_probe(path, self.change.originals[path]) for path in paths]
        if not self.before:
            return probes
        baseline = (self.trials.select_at_base(self.selection), self.before)
        return ProbeRunner(self.trials, {}, [baseline]).find_unexecuted(probes)

    def _is_command_idle(self) -> bool:
        """Return whether a command that names no tests succeeds even if all source files are invalid."""
        code_paths = [
            path for path, entry in self.trials.workspace.files.items() if is_code(path) and entry.is_file
        ]
        paths = [path for path in code_paths if classify_path(path) is FileRole.SOURCE]
        if not paths:
            return False
        edits = {**self.change.edits, **dict.fromkeys(paths, Edited(INVALID_CONTENT, executable=False))}
        return self.trials.run_or_raise(edits, self.selection, "with all code broken on purpose").is_clean
