"""The repair loop: verifies the model's edits, and sends back failures and missing evidence."""

import re
from dataclasses import dataclass

from autopr_core.commits.subject import ChangeType, parse_subject
from autopr_core.errors import Problem
from autopr_core.errors.model import ModelRefusal, ModelSetback
from autopr_core.errors.solving import BudgetSpent, RepairFailed
from autopr_core.github.issues import Issue
from autopr_core.testing.evidence import Check, Evidence
from autopr_core.testing.gaps import Goal
from autopr_core.testing.values import Edits
from autopr_shell.failure import Failed
from autopr_shell.progress import Progress
from autopr_shell.solving.editing import Editor
from autopr_shell.solving.metered import load_transcript

REPAIRS = 3
_BUG_LABEL = re.compile(r"(?i)\b(bug|defect|regression)\b")


@dataclass(frozen=True)
class Fix:
    evidence: Evidence
    cut_short: Problem | None = None


def make_fix(editor: Editor, issue: Issue) -> Fix:
    """Edit and verify. A run that stops early keeps its edits, which are proposed as a draft."""
    verifier = _Verifier(editor, _build_goal(editor, issue))
    cut_short = None
    try:
        editor.request_edits()
        _repair(editor, verifier)
    except Failed as failed:
        is_recoverable = isinstance(failed.problem, BudgetSpent | ModelRefusal | ModelSetback | RepairFailed)
        if not (editor.desk.draft.edits and is_recoverable):
            raise
        cut_short = failed.problem
    evidence = verifier.prove().evidence
    editor.desk.bench.finish(evidence)
    return Fix(evidence, cut_short)


@dataclass
class _Verifier:
    """Verifies the current edits, and keeps the results until the edits change."""

    editor: Editor
    goal: Goal
    _edits: Edits | None = None
    _check: Check | None = None
    _proof: Check | None = None

    def is_current(self) -> bool:
        return self.editor.desk.draft.edits == self._edits

    def check(self) -> Check:
        if not self._check or not self.is_current():
            edits = dict(self.editor.desk.draft.edits)
            self._check = self.editor.desk.bench.check(edits, self.editor.finder.related_tests(list(edits)))
            self._edits = edits
            self._proof = None
        return self._check

    def prove(self) -> Check:
        check = self.check()
        if not self._proof:
            self._proof = self.editor.desk.bench.prove(check, self.goal)
        return self._proof


def _repair(editor: Editor, verifier: _Verifier) -> None:
    """Ask for up to REPAIRS repairs, and once for missing evidence. A reply with no edit ends the loop."""
    repairs_left = REPAIRS
    has_asked_for_evidence = False
    while editor.desk.draft.edits and not verifier.is_current() and _can_request_edits(editor):
        failures = verifier.check().feedback
        if failures:
            if not repairs_left:
                return
            repairs_left -= 1
            editor.desk.report(Progress("edit", "Tests fail; asking for a repair"))
            editor.request_further_edits("solve_repair", failures)
            continue
        missing_evidence = verifier.prove().feedback
        if not missing_evidence or has_asked_for_evidence:
            return
        has_asked_for_evidence = True
        editor.desk.report(Progress("edit", "The tests do not prove the change; asking for a test"))
        editor.request_further_edits("solve_evidence", missing_evidence)


def _can_request_edits(editor: Editor) -> bool:
    """A replay can answer only the requests that the recorded run made."""
    replay_path = editor.desk.bench.settings.replay
    if not replay_path:
        return True
    remaining = load_transcript(replay_path).exchanges[editor.dialogue.model.usage.calls :]
    if remaining and remaining[0].sent:
        return remaining[0].sent[0].get("role") != "system"  # which starts the description's conversation
    return len(remaining) > 1


def _build_goal(editor: Editor, issue: Issue) -> Goal:
    """The evidence for a revision covers the whole pull request, so its title can make it a fix too."""
    needs_regression_test = editor.plan.kind != "refactor" or any(map(_BUG_LABEL.search, issue.labels))
    if editor.review:
        needs_regression_test |= parse_subject(issue.title).type in (ChangeType.FIX, ChangeType.FEATURE)
    return Goal(needs_regression_test, f"{issue.title}\n{issue.body}")
