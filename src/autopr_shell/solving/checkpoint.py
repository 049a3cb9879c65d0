"""Saves a fix as soon as it exists, so that no later error or interrupt can lose it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from autopr_core.errors.loops import SharedBudgetSpent
from autopr_core.github.issues import Issue
from autopr_core.proposal import Proposal
from autopr_core.testing.evidence import untested
from autopr_shell.authoring import Authorship
from autopr_shell.failure import Failed, explain
from autopr_shell.interrupts import defer_interrupts, pause
from autopr_shell.progress import Progress
from autopr_shell.proposal_writer import save_as_backup, save_proposal
from autopr_shell.solving.draft import Draft
from autopr_shell.solving.editing import Editor
from autopr_shell.solving.repair import Fix, make_fix
from autopr_shell.solving.run import Run
from autopr_shell.solving.writing import Change, ask_for_description, build_change, write_up

_NOT_DESCRIBED = "The run stopped before the model had described the fix."
_NOT_VERIFIED = "the run stopped before the tests had finished"


@dataclass(frozen=True)
class Checkpoints:
    run: Run
    issue: Issue
    draft: Draft
    template: str | None

    def make_and_save_fix(self, editor: Editor) -> tuple[Change, Fix]:
        """Edit and test, then save the result with a description written from the plan."""
        fix = None
        try:
            result = make_fix(editor, self.issue)
            pause()  # Ctrl-C also ends the test processes of a batch, which invalidates `result`
            fix = result
            change = build_change(self.run, self.issue, self.draft)
            self._save(self._build_without_model(change, fix, _NOT_DESCRIBED))
        except BaseException as error:
            # A batch resumes from its transcript after `SharedBudgetSpent`.
            if not (self.run.is_fix_saved or _is_shared_budget_spent(error)):
                with defer_interrupts(), suppress(Failed):  # `error` is the one to report
                    self._save_after_error(fix)
            raise
        return change, fix

    def describe_and_save(self, change: Change, fix: Fix) -> Proposal:
        """Replace the saved description with the model's. An error leaves the one from the plan."""
        try:
            author = ask_for_description(self.run, change)
            proposal = write_up(self.run, change, fix, self.template, author)
        except Failed as failed:
            if _is_shared_budget_spent(failed):
                raise
            reason = explain(failed.problem).replace("\n", " ")
            message = f"Falling back to text written without the model. {reason}"
            self.run.report(Progress("describe", message, warning=True))
            proposal = self._build_without_model(change, fix, reason)
        self._save(proposal)
        return proposal

    def _save_after_error(self, fix: Fix | None) -> None:
        if not self.draft.edits:
            return
        change = build_change(self.run, self.issue, self.draft)
        if fix:
            self._save(self._build_without_model(change, fix, _NOT_DESCRIBED))
            return
        # Unverified edits must not replace an earlier fix, or be taken for this run's result.
        proposal = self._build_without_model(
            change, Fix(untested(_NOT_VERIFIED, "Run the tests before merging.")), _NOT_DESCRIBED
        )
        directory = save_as_backup(self.run.request.out, proposal)
        self.run.request.on_saved(proposal, directory)
        self.run.report(Progress("save", f"The edits so far are kept as an untested draft in {directory}."))

    def _build_without_model(self, change: Change, fix: Fix, reason: str) -> Proposal:
        """Return a proposal that takes no network request and reports no progress."""
        request = replace(self.run.request, route=None)
        offline_run = replace(self.run, request=request, report=lambda _: None)
        return write_up(offline_run, change, fix, self.template, Authorship(fallback=reason))

    def _save(self, proposal: Proposal) -> None:
        request = self.run.request
        with defer_interrupts():
            save_proposal(request.out, proposal, self.run.report)
            self.run.is_fix_saved = True
            request.on_saved(proposal, request.out)


def _is_shared_budget_spent(error: BaseException) -> bool:
    return isinstance(error, Failed) and isinstance(error.problem, SharedBudgetSpent)
