"""The process that solves one run's issue. It is stopped as the command line is, by unwinding."""

import os
import select
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autopr_core.proposal import Proposal
from autopr_core.runs.run import Consent, Run, answer_about, attach_fix, ended
from autopr_shell.caller import Caller
from autopr_shell.credentials import fit_to_show
from autopr_shell.failure import Failed, explain, problem_of
from autopr_shell.flows.named_issue import Job, open_job
from autopr_shell.flows.solve import solve
from autopr_shell.interrupts import interrupt, unwind_on_sigterm
from autopr_shell.progress import Progress
from autopr_shell.proposals import load_proposal
from autopr_shell.runs.caller import caller_for
from autopr_shell.runs.store import Store
from autopr_shell.subjects import issue_key, read_issue, repository_of_issue

_POLL = 0.1
_GRACE = 60.0  # for removing a large copy


def main(folder: str, run_id: str) -> None:
    store = Store(Path(folder))
    unwind_on_sigterm()
    try:
        threading.Thread(target=_stop_when_unwanted, args=(store, run_id), daemon=True).start()
        _work_or_fail(store, store.get(run_id))
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except KeyboardInterrupt:
        os._exit(130)
    os._exit(0)  # all is cleared up, and the model's client may still be loading


def _work_or_fail(store: Store, run: Run) -> None:
    try:
        _work(store, run)
    except Exception as error:
        reason = explain(problem_of(error))
        store.change(run.id, lambda run: ended(run, "failed", reason))
        if os.environ.get("AUTOPR_DEBUG") == "1":
            print(fit_to_show(traceback.format_exc()), file=sys.stderr)


def _work(store: Store, run: Run) -> None:
    caller, name = caller_for(store, run), f"{run.repo}#{run.issue_number}"
    caller.report(Progress("fetch", f"Reading {name}"))
    issue = read_issue(name, caller.directory)
    store.change(run.id, lambda run: replace(run, issue_title=issue.title, issue_url=issue.url))
    git = repository_of_issue(name, caller.directory, caller.report)
    with open_job(caller, git, issue, issue_key(name, caller.directory), None) as job:
        # Asked before the work, so that a run which waits for a person holds no worker and spends no time.
        command = job.settings.setup_command if job.set_up_question else None
        allowed = answer_about(run, command) if command else True
        if command and allowed is None:
            store.change(run.id, lambda run: ended(replace(run, consent=Consent(command)), "needs_consent"))
            return
        if not allowed:
            caller.report(Progress("test", "Going on without the set-up command.", warning=True))
        request = replace(job.request, may_set_up=lambda _: bool(allowed))
        _solve(store, run.id, caller, replace(job, request=request))


def _solve(store: Store, run_id: str, caller: Caller, job: Job) -> None:
    """Not `run_and_select`, which would make this the proposal that a plain `autopr create` publishes."""

    def store_fix(fix: Proposal, directory: Path) -> None:
        if directory == job.request.out:
            store.change(run_id, lambda run: attach_fix(run, fix), fix.patch)

    try:
        solve(job.git, job.settings, replace(job.request, on_saved=store_fix), caller.report)
    except Failed:
        with suppress(Failed):  # what it cost is worth knowing too
            facts = load_proposal(job.request.out).facts
            store.change(run_id, lambda run: replace(run, facts=facts))
        raise
    finally:
        if job.request.transcript.exists():
            caller.report(Progress("save", f"Transcript: {job.request.transcript}"))
    store.change(run_id, lambda run: ended(run, "ready"))


def _stop_when_unwanted(store: Store, run_id: str) -> None:
    """Any server on the database may cancel the run. Our own closes stdin when it stops."""
    with suppress(Failed):  # without its database, the run has nowhere to end
        while not select.select([sys.stdin], [], [], _POLL)[0] and store.get(run_id).state != "cancelling":
            pass
    interrupt()
    time.sleep(_GRACE)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
