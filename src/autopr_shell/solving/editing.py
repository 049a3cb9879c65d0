"""Asks the model for edits until a reply applies."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autopr_core.edits import has_commands, has_edits, names_every_file, paths_in, whole_file, without_edits
from autopr_core.errors.edits import EditRefused
from autopr_core.errors.model import EditsMissing
from autopr_core.errors.solving import NoFix, RepairFailed
from autopr_core.model.replies import lookups_in
from autopr_core.solving.plan import Plan
from autopr_core.solving.policy import MAX_FILES
from autopr_core.solving.revision import Review, refusal_in
from autopr_core.solving.views import ranges_to_edit
from autopr_core.text import printable, unix_lines
from autopr_shell.credentials import known_secrets
from autopr_shell.dialogue import Dialogue
from autopr_shell.failure import Failed, require
from autopr_shell.progress import Progress
from autopr_shell.solving.desk import Desk
from autopr_shell.solving.finding import Finder

MISSES_BEFORE_WHOLE_FILES = 2
MOST_MISSES = 5
_LARGEST_WHOLE_FILE = 30_000  # characters; more would not fit in one reply


@dataclass
class Editor:
    dialogue: Dialogue
    desk: Desk
    plan: Plan
    finder: Finder
    review: Review | None
    misses: int = 0
    pending_paths: set[str] = field(default_factory=set)  # planned edits that an unfinished reply left unsent
    applied_replies: set[str] = field(default_factory=set)

    def request_edits(self) -> None:
        """Ask the model for the planned edits, and apply them."""
        reply = self._ask_for_edits(
            "solve_edit", plan=self.plan, code=self._planned_code(), review=self.review
        )
        self._edit_until_answer(reply)
        if self.pending_paths:
            self._edit_until_answer(
                self._ask_for_edits("solve_edit_missing", paths=sorted(self.pending_paths))
            )
        if self.pending_paths:
            raise Failed(EditsMissing(", ".join(sorted(self.pending_paths))))

    def request_further_edits(self, prompt: str, feedback: str) -> None:
        """Send `feedback` in the template named `prompt`, and apply the edits in the reply."""
        reply = self._ask_for_edits(prompt, feedback=feedback)
        if reply not in self.applied_replies:  # applying it again would miss, or duplicate its insertions
            self._edit_until_answer(reply)

    def _ask_for_edits(self, prompt: str, **values: object) -> str:
        """Return a finished reply. After an unfinished one, every planned file must still get its edits."""
        self.dialogue.discarded_replies.clear()
        reply = self.dialogue.say(prompt, retry_prompt="solve_edit_incomplete", **values)
        planned_paths = {file.path for file in self.plan.files}
        for discarded in self.dialogue.discarded_replies:
            self.pending_paths |= planned_paths.difference(self.desk.draft.edits)
            self.pending_paths |= planned_paths.intersection(paths_in(discarded))
        return reply

    def _planned_code(self) -> list[str]:
        words = " ".join([self.plan.summary, *self.plan.steps, *(file.change for file in self.plan.files)])
        share, shown = self.desk.room // max(len(self.plan.files), 2), []
        for path in dict.fromkeys(file.path for file in self.plan.files):
            if text := self.desk.readable(path):
                shown.append(
                    self.desk.show(path, ranges_to_edit(text, words, self.finder.likely_lines(path)), share)
                )
        return [text for text in shown if text]

    def _edit_until_answer(self, reply: str) -> None:
        """A reply's edits are applied before its look-ups run; one that asks for none is the answer."""
        while True:
            lookups = lookups_in(without_edits(reply))
            named_files = {path: self.desk.readable(path) for path in paths_in(reply)[:MAX_FILES]}
            contains_edits = has_edits(reply, named_files)
            has_nothing = not (contains_edits or lookups or self.desk.draft.edits)
            if refusal := has_nothing and refusal_in(reply, self.review):
                raise Failed(refusal)
            try:
                if contains_edits or not (lookups or self.desk.draft.edits):
                    self._changed(self.desk.draft.apply(reply))
                    self.applied_replies.add(reply)
            except Failed as failed:
                if not isinstance(failed.problem, EditRefused):
                    raise
                if (again := self._after_miss(reply, failed.problem)) is None:
                    return
                reply = again
                continue
            if not lookups:
                return
            reply = self._ask_for_edits(
                "lookup_results_after_edits" if contains_edits else "lookup_results",
                results=self.desk.look_up("edit", lookups),
                last=False,
            )

    def _after_miss(self, reply: str, miss: EditRefused) -> str | None:
        """The model's next try, or None once whole files have settled it."""
        self.misses += 1
        self.desk.report(Progress("edit", f"The edit did not apply. {miss.gist}"))
        if self.misses >= MOST_MISSES:
            raise Failed(RepairFailed(miss.gist) if self.desk.draft.edits else NoFix(miss.gist))
        if (
            self.misses >= MISSES_BEFORE_WHOLE_FILES
            and (paths := paths_in(reply))
            and not has_commands(reply)  # whole files cannot say those
            and names_every_file(reply)
        ):
            try:
                if self._rewrite(paths):
                    return None
            except Failed as failed:
                if not isinstance(failed.problem, EditRefused):
                    raise
                miss = failed.problem
        return self._ask_for_edits("solve_miss", miss=miss)

    def _rewrite(self, paths: Sequence[str]) -> bool:
        old = {path: self.desk.draft.text(path) for path in paths}
        if not all(_survives_the_trip(text or "") for text in old.values()):
            return False
        new = {}
        for path, text in old.items():
            reply = self.dialogue.say("solve_whole_file", path=path, text=text)
            new[path] = require(whole_file(path, text, reply, known_secrets()))
        if not (changed := {path: text for path, text in new.items() if text != old[path]}):
            raise Failed(EditRefused("", "the files came back unchanged"))
        self.desk.draft.write(changed, {})
        self._changed(list(changed))
        return True

    def _changed(self, paths: Sequence[str]) -> None:
        self.desk.report(Progress("edit", f"Changed {', '.join(paths)}"))
        self.pending_paths.difference_update(paths)
        for path in paths:
            self.desk.seen.pop(path, None)


def _survives_the_trip(text: str) -> bool:
    """Whether the model can be shown a file exactly, and has room to send it back."""
    return len(text) <= _LARGEST_WHOLE_FILE and printable(text) == unix_lines(text).removeprefix("\ufeff")
