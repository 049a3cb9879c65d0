"""Runs the tests on probed code, to find the changed code that they do not execute."""

from collections.abc import Sequence
from dataclasses import dataclass

from autopr_core.testing.probes import (
    Probe,
    build_file_probe,
    find_reached_indexes,
    has_any_effect,
    insert_probes,
    is_worse,
)
from autopr_core.testing.values import Edited, Edits, Results
from autopr_shell.sandbox.trials import Selection, Trials

# A probe can make a test wait for ever, so a probed run gets this much more time than its baseline.
_TIMEOUT_FACTOR = 5
_TIMEOUT_MARGIN = 60.0


@dataclass
class ProbeRunner:
    """Probes the base plus `edits`. Each baseline is a run of that code without probes, narrowest first."""

    trials: Trials
    edits: Edits
    baselines: Sequence[tuple[Selection, Results]]
    is_inconclusive: bool = False  # a linter or compiler rejected a probe before any test ran

    def find_unexecuted(self, probes: Sequence[Probe]) -> list[Probe]:
        """Return those of `probes` that no passing test reaches."""
        remaining = list(probes)
        for selection, baseline in self.baselines:
            remaining = self._remove_reached(remaining, selection, baseline)
        return remaining

    def is_any_reached(self, probes: Sequence[Probe]) -> bool:
        """Return whether any test of the widest baseline, passing or not, reaches one of `probes`."""
        selection, baseline = self.baselines[-1]
        return has_any_effect(baseline, self.run_probes(probes, selection, baseline))

    def _remove_reached(self, probes: list[Probe], selection: Selection, baseline: Results) -> list[Probe]:
        """Insert all `probes` at once. A reached probe hides later ones, so repeat without it."""
        while probes:
            probed = self.run_probes(probes, selection, baseline)
            reached = find_reached_indexes(baseline, probed) & set(range(len(probes)))
            if not is_worse(baseline, probed) and not (reached and baseline.is_clean):
                return probes
            if not reached:
                break
            probes = [probe for index, probe in enumerate(probes) if index not in reached]
        # The run failed without a probe's message, so each probe needs a run of its own.
        if len(probes) > 1:
            return [probe for probe in probes if self._remove_reached([probe], selection, baseline)]
        if probes and not self._is_cause_of_failure(probes[0], selection, baseline):
            return probes
        return []

    def _is_cause_of_failure(self, probe: Probe, selection: Selection, baseline: Results) -> bool:
        """Return whether executing `probe` failed the run, as opposed to linting or compiling it."""
        if probe.offset is None or not is_worse(
            baseline, self.run_probes([probe], selection, baseline, False)
        ):
            return True
        if probe.function:
            file_probe = build_file_probe(probe.path, self._get_file(probe.path).content)
            return not self._remove_reached([file_probe], selection, baseline)
        self.is_inconclusive = True
        return False

    def run_probes(
        self, probes: Sequence[Probe], selection: Selection, baseline: Results, is_armed: bool = True
    ) -> Results:
        files = {probe.path: self._get_file(probe.path) for probe in probes}
        edits = {**self.edits, **insert_probes(files, probes, is_armed=is_armed)}
        timeout = baseline.ran.seconds * _TIMEOUT_FACTOR + _TIMEOUT_MARGIN
        return self.trials.run_or_raise(edits, selection, "with the changed code broken on purpose", timeout)

    def _get_file(self, path: str) -> Edited:
        return self.edits.get(path) or self.trials.workspace.read_base_file(path)
