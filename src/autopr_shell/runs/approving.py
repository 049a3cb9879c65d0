"""Publishes a run that a person has approved. Of two approvals at once, one gets the run."""

import threading
from dataclasses import replace

from autopr_core.errors.serving import NeedsAnswer, NotPublished
from autopr_core.proposal import Proposal
from autopr_core.runs.run import Approval, Run, claimed, says_yes
from autopr_shell.failure import Failed, explain, problem_of, require
from autopr_shell.flows.saved import publish
from autopr_shell.progress import Progress
from autopr_shell.runs.caller import caller_for
from autopr_shell.runs.store import Store

_ONE_AT_A_TIME = threading.Lock()  # two runs may be for one issue, and so for one branch


def approve(store: Store, owner: int, run_id: str, approval: Approval) -> Run:
    run = store.change(run_id, lambda run: require(claimed(run, approval, owner)))
    if run.state == "approved":
        return run
    try:
        with _ONE_AT_A_TIME:
            url = _publish(store, run, approval)
    except Exception as error:
        problem = problem_of(error)
        errors = () if isinstance(problem, NeedsAnswer) else (explain(problem),)
        store.change(run_id, lambda run: replace(run, state="ready", errors=errors))
        raise
    return store.change(run_id, lambda run: replace(run, state="approved", pr_url=url))


def _publish(store: Store, run: Run, approval: Approval) -> str:
    def confirm(question: str) -> bool:
        if not says_yes(approval, question):
            raise Failed(NeedsAnswer(question))
        return True

    assert run.facts
    caller = replace(caller_for(store, run), flags={"as_written": approval.as_written})
    outcome = publish(caller, Proposal(run.facts, run.title, run.body, store.patch(run.id)), confirm)
    if not outcome.url:
        raise Failed(NotPublished(outcome.message))
    caller.report(Progress("create", outcome.message))
    return outcome.url
