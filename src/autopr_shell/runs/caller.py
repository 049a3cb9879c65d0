"""A stored run as the caller of a flow: what the flow reports goes into the run."""

import time
from dataclasses import replace
from pathlib import Path

from autopr_core.runs.run import Entry, LikelyFile, Run, logged
from autopr_core.solving.plan import Plan
from autopr_shell.caller import Caller
from autopr_shell.credentials import fit_to_show
from autopr_shell.progress import Progress
from autopr_shell.runs.store import Store


def caller_for(store: Store, run: Run) -> Caller:
    """It stands where the run was started, for as long as that folder is there."""
    directory = Path(run.directory) if Path(run.directory).is_dir() else Path.cwd()

    def report(progress: Progress) -> None:
        store.change(run.id, lambda current: _with_progress(current, progress))

    return Caller(directory, report)


def _with_progress(run: Run, progress: Progress) -> Run:
    if isinstance(progress.found, Plan):
        run = replace(run, plan=progress.found)
    elif progress.found:
        located = (LikelyFile(fit_to_show(file.path), fit_to_show(file.why)) for file in progress.found)
        run = replace(run, located=tuple(located))
    # Publishing may fetch the clone again, which is no return to the first step.
    stage = "create" if run.state == "publishing" else progress.stage
    return logged(run, Entry(time.time(), stage, fit_to_show(progress.message), progress.warning))
