"""`eval`: solves each instance with its answers out of reach, then grades the patch."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from autopr_core.errors.loops import SetupDeclined
from autopr_core.loops.instances import Instance, prediction
from autopr_core.loops.rows import Row
from autopr_core.solving.policy import PATCH_FILE
from autopr_shell.caller import Caller
from autopr_shell.failure import Failed, explain
from autopr_shell.files import write_text
from autopr_shell.flows.named_issue import Job, open_job
from autopr_shell.flows.solve import solve
from autopr_shell.git import Git
from autopr_shell.index.snapshot import open_snapshot
from autopr_shell.loops.attempt import RESULT_FILE, TRANSCRIPT_FILE, attempt, in_loop, model_name, solved_once
from autopr_shell.loops.data_set import DataSet, issue_of
from autopr_shell.loops.grading import grade
from autopr_shell.loops.isolation import check_out_of_reach, ending_at
from autopr_shell.loops.journal import forget, get_settings_input, remembered, shared_budget
from autopr_shell.loops.own_code import code_version
from autopr_shell.loops.pool import Loop, run_all
from autopr_shell.progress import Progress, Report
from autopr_shell.solving.budget import SharedBudget

PREDICTIONS_FILE = "predictions.jsonl"


@dataclass(frozen=True)
class Evaluation:
    out: Path
    budget: int
    fresh: bool = False
    allow_setup: bool = False
    replays: Path | None = None  # an earlier evaluation's folder
    patch: Literal["gold", "empty"] | None = None  # graded in place of a solver's

    def grade_file(self, instance: Instance) -> Path:
        return self.out / instance.instance_id / f"grade-{self.patch or 'model'}.json"


def check_setup_allowed(caller: Caller, instances: Sequence[Instance]) -> None:
    """Ask once about every set-up command that does not come from a repository's settings file."""
    commands = dict.fromkeys(step for each in instances for step in (each.install, each.setup) if step)
    own_command = caller.settings(None).setup_command
    if own_command and not all(each.set_up for each in instances):
        commands[own_command] = None
    listing = "".join(f"  {command}\n" for command in commands)
    if commands and not caller.ask(
        f"The instances want to run these, with the network on:\n{listing}Run them?"
    ):
        raise Failed(SetupDeclined())


def evaluate(caller: Caller, data: DataSet, plan: Evaluation, loop: Loop) -> list[Row]:
    settings, spent = caller.settings(None), plan.out / f"spent-{plan.patch or 'model'}.json"
    model = plan.patch or ("replay" if plan.replays else model_name(settings))
    if not plan.patch:
        stores = [git.path("objects") for git in data.clones.values() if isinstance(git, Git)]
        check_out_of_reach([data.file, plan.out, *stores], settings, plan.out / "repository")
        if settings.sandbox == "none":
            warning = "With no sandbox, the model's commands can read the answers on this machine."
            caller.report(Progress("test", warning, warning=True))
    if plan.fresh:
        forget(map(plan.grade_file, data.instances))
    if plan.fresh and not plan.patch:
        paid = [
            plan.out / each.instance_id / name
            for each in data.instances
            for name in (RESULT_FILE, TRANSCRIPT_FILE)
        ]
        forget([spent, *paid])
    with shared_budget(plan.budget, spent) as budget:
        judge = _Judge(caller, data, plan, budget)
        try:
            return run_all(loop, {each.instance_id: partial(judge.run, each) for each in data.instances})
        finally:
            if not plan.patch:
                lines = (prediction(name, model, patch) for name, patch in sorted(judge.patches.items()))
                write_text(plan.out / PREDICTIONS_FILE, "".join(lines))


@dataclass
class _Judge:
    caller: Caller
    data: DataSet
    plan: Evaluation
    budget: SharedBudget
    patches: dict[str, bytes] = field(default_factory=dict)  # the solver's, by instance

    def run(self, instance: Instance, report: Report) -> Row:
        with ExitStack() as cleanup:
            job = cache(lambda: self._open(instance, cleanup, report))  # a finished instance needs none
            if self.plan.patch:
                row = Row(instance.instance_id, "proposed")
                patch = instance.patch.encode() if self.plan.patch == "gold" else b""
            else:
                row = self._solve(instance, job, report)
                if not row.is_final:
                    return row
                patch = Path(row.folder or "", PATCH_FILE).read_bytes() if row.outcome == "proposed" else b""
                self.patches[instance.instance_id] = patch
            if row.outcome != "proposed":
                return replace(row, outcome="unresolved")
            if not instance.test_cmd:
                return replace(row, outcome="ungraded", detail="It has no test_cmd.")
            if self.plan.patch == "gold" and not patch:
                return replace(row, outcome="ungraded", detail="It has no patch.")
            return self._grade(instance, row, patch, job, report)

    def _solve(self, instance: Instance, job: Callable[[], Job], report: Report) -> Row:
        def work() -> Row:
            if self.budget.has_refused:
                raise self.budget.refusal()
            # The index reads the base and its ancestors only, so all instances share the clone's.
            snapshot = open_snapshot(*self.data.base_of(instance), report)
            own = in_loop(job(), folder, self.budget)
            request = replace(own.request, snapshot=snapshot)
            return attempt(instance.instance_id, own, partial(solve, own.git, own.settings, request), report)

        folder = self.plan.out / instance.instance_id
        inputs = (instance.base_commit, instance.problem_statement, self._conditions(instance))
        return solved_once(folder, inputs, self._caller_for(instance).settings(None), work)

    def _grade(
        self, instance: Instance, row: Row, patch: bytes, job: Callable[[], Job], report: Report
    ) -> Row:
        file, settings = self.plan.grade_file(instance), self._caller_for(instance).settings(None)
        inputs = (instance, patch, get_settings_input(settings), self._conditions(instance))
        try:
            end = remembered(
                file, inputs, lambda: grade(job(), instance, patch, file.with_suffix(".log"), report)
            )
        except Failed as failed:
            return replace(row, outcome="failed", detail=explain(failed.problem), is_final=False)
        reused = end.reused and (row.reused or bool(self.plan.patch))
        return replace(
            row, outcome=end.outcome, detail=end.detail, seconds=row.seconds + end.seconds, reused=reused
        )

    def _conditions(self, instance: Instance) -> object:
        """An instance's own set-up runs after a yes as after --allow-setup; a repository's does not."""
        return code_version(), self.plan.allow_setup and not instance.set_up

    def _open(self, instance: Instance, cleanup: ExitStack, report: Report) -> Job:
        report(Progress("clone", "Copying the history up to the base commit"))
        folder = self.plan.out / instance.instance_id
        git = cleanup.enter_context(ending_at(*self.data.base_of(instance), folder / "repository"))
        issue = issue_of(instance)
        job = cleanup.enter_context(
            open_job(self._caller_for(instance), git, issue, instance.instance_id, folder)
        )
        # `check_setup_allowed` has asked about every command but the one in the repository's file.
        is_allowed = self.plan.allow_setup or "setup_command" not in job.settings.from_file
        return replace(job, request=replace(job.request, may_set_up=lambda _: is_allowed))

    def _caller_for(self, instance: Instance) -> Caller:
        flags = {**self.caller.flags, "base": "HEAD"}
        if instance.set_up:
            flags["setup_command"] = instance.set_up
        if self.plan.replays:
            flags["replay"] = self.plan.replays / instance.instance_id / TRANSCRIPT_FILE
        return replace(self.caller, flags=flags)
