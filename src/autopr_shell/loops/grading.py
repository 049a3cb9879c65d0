"""Runs an instance's own tests on a patch, in a copy that the solver never touched."""

import math
from contextlib import ExitStack
from pathlib import Path

from autopr_core.errors.loops import CannotGrade
from autopr_core.errors.proposal import BadProposal
from autopr_core.loops.grading import fault_in
from autopr_core.loops.instances import Instance
from autopr_core.loops.rows import Row
from autopr_core.secrets import redact
from autopr_core.solving.policy import ABSENT
from autopr_core.testing.reports import read_results
from autopr_core.testing.runners import recognise
from autopr_core.testing.values import Edited, Edits
from autopr_shell.failure import Failed
from autopr_shell.files import write_text
from autopr_shell.flows.named_issue import Job
from autopr_shell.git import Git
from autopr_shell.objects import EXECUTABLE, contents
from autopr_shell.progress import Progress, Report
from autopr_shell.sandbox.choose import choose_sandbox
from autopr_shell.solving.bench import Bench
from autopr_shell.staging import apply_patch, staging, touched


def grade(job: Job, instance: Instance, patch: bytes, log: Path, report: Report) -> Row:
    settings, base = job.settings, job.request.base.sha
    if not (sandbox := choose_sandbox(settings.sandbox, settings.sandbox_image)):
        raise Failed(CannotGrade("no sandbox works here"))
    with ExitStack() as cleanup:
        git = cleanup.enter_context(staging(job.git))
        # As in the official harness, the grading tests replace whatever the patch did to their files.
        edits = {
            **_edits(git, base, patch, "it"),
            **_edits(git, base, instance.test_patch.encode(), "test_patch"),
        }
        bench = Bench(job.git, base, settings, sandbox, job.request.may_set_up, math.inf, cleanup, report)
        workspace = bench.workspace
        workspace.show(edits)
        report(Progress("grade", "Running the grading tests"))
        runner = recognise(instance.test_cmd, "", workspace.files)
        ran, reports = workspace.run_reporting(
            runner.invocation((), workspace.report_path), settings.test_timeout, in_tree=runner.leaves_reports
        )
    write_text(log, redact(ran.output))
    results = read_results(ran, reports, workspace.directory)
    if results.interruption == "needs a program that the sandbox lacks":
        raise Failed(CannotGrade(f"test_cmd {results.interruption}; see {log}"))
    fault = fault_in(results, instance, names_tests=bool(runner.kind) or "pytest" in instance.test_cmd)
    return Row(instance.instance_id, "unresolved" if fault else "resolved", fault or "", seconds=ran.seconds)


def _edits(git: Git, base: str, patch: bytes, name: str) -> Edits:
    if not patch.strip():
        return {}
    try:
        tree = apply_patch(git, base, patch if patch.endswith(b"\n") else patch + b"\n")
    except Failed as failed:
        if isinstance(failed.problem, BadProposal):
            raise Failed(CannotGrade(f"{name} does not apply to base_commit")) from failed
        raise
    return {
        file.path: None
        if file.mode == ABSENT
        else Edited(next(contents(git, [file.blob])), file.mode == EXECUTABLE)
        for file in touched(git, base, tree)
    }
