"""Has the model write a title and a description, looking things up as it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from autopr_core.changes.branch import Branch
from autopr_core.changes.diff import fit, sanitise, why_withheld, worth_showing
from autopr_core.changes.files import FileChange
from autopr_core.describe.conversation import Budget, Material, budgets, file_listing, gather, read_answer
from autopr_core.describe.description import Answer
from autopr_core.describe.title import Habit
from autopr_core.errors.model import PromptTooLong
from autopr_core.model.replies import Lookup
from autopr_shell.branch import read_files, read_patches
from autopr_shell.credentials import known_secrets
from autopr_shell.dialogue import Dialogue, Stage
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.model import Model
from autopr_shell.progress import Progress, Report
from autopr_shell.settings import Settings

LOOKUPS_PER_ROUND = 5
_STAGE = Stage(read_answer, "describe_again", lookup_rounds=2, tries=4)


@dataclass(frozen=True)
class Describer:
    git: Git
    branch: Branch
    settings: Settings
    model: Model
    report: Report

    def ask(self, habit: Habit | None, examples: list[str]) -> Answer:
        """Shrinks the prompt for as long as the model finds it too long."""
        settings = self.settings
        tried: list[Material] = []
        context = self.model.endpoint.context_tokens
        for budget in budgets(settings.diff_file_chars, settings.diff_total_chars, context):
            material = gather(self.branch, self._branch_patches, budget)
            may_look = bool(material.diff) and not material.is_complete and not tried
            if material in tried:
                continue
            tried.append(material)
            try:
                dialogue = Dialogue(self.model, self.report)
                dialogue.start(
                    "describe_system",
                    habit=habit,
                    settings=settings,
                    may_look=may_look,
                    most=LOOKUPS_PER_ROUND,
                )
                reply = dialogue.say(
                    "describe_branch", material=material, examples=examples, branch=self.branch
                )
                return self._converse(dialogue, reply, budget)
            except Failed as failed:
                if not isinstance(failed.problem, PromptTooLong):
                    raise
                self.report(Progress("describe", "The prompt was too long for the model; sending less."))
        raise Failed(PromptTooLong())

    @property
    def known_links(self) -> str:
        """The text whose addresses the model may repeat: not a fix's diff, which is its own."""
        written = [*(commit.text for commit in self.branch.commits), *self._branch_patches.values()]
        return self.branch.issue or "\n".join(written)

    def _converse(self, dialogue: Dialogue, reply: str, budget: Budget) -> Answer:
        def look_up(lookups: Sequence[Lookup]) -> list[tuple[Lookup, str]]:
            served = lookups[:LOOKUPS_PER_ROUND]
            return [(each, self._look_up(each, budget, len(served))) for each in served]

        return dialogue.until_answer(reply, _STAGE, look_up)

    def _look_up(self, lookup: Lookup, budget: Budget, sharing: int) -> str:
        """Reaches only this branch's own changes, through the same sanitising as the first prompt."""
        self.report(Progress("describe", f"The model asks for {lookup.name} {lookup.argument}"))
        old, new, name = self.branch.merge_base, self.branch.head.sha, lookup.argument.strip("`'\"")
        if lookup.name == "get_diff":
            folder = f"{name.rstrip('/')}/" if name else ""
            files = [file for file in self.branch.files if file.path == name or file.path.startswith(folder)]
        elif lookup.name == "get_commit_diff":
            new = next(
                (c.sha for c in self.branch.commits if name and c.sha.startswith(name.strip("[]"))), ""
            )
            parent = new and self.git.commit(f"{new}^")
            old, files = (parent, list(read_files(self.git, parent, new))) if parent else (old, [])
        else:
            return "There is no such look-up."
        room = budget.diff // 2 // sharing
        withheld = file_listing([file for file in files if why_withheld(file)], budget.files // sharing)
        shown = fit(self._patches(old, new, files, room, room), room, room)
        return f"{withheld}\n{shown}".strip() or "This branch has no such change."

    @cached_property
    def _branch_patches(self) -> dict[str, str]:
        branch, limits = self.branch, (self.settings.diff_file_chars, self.settings.diff_total_chars)
        return self._patches(branch.merge_base, branch.head.sha, list(branch.files), *limits)

    def _patches(
        self, old: str, new: str, files: list[FileChange], per_file: int, total: int
    ) -> dict[str, str]:
        patches = read_patches(self.git, old, new, worth_showing(files), min(per_file, total))
        return sanitise(patches, known_secrets(), per_file, total)
