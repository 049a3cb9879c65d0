"""`eval --locate`: the ranking alone, with no model."""

import time
from functools import partial
from pathlib import Path

from autopr_core.locate.ranking import rank
from autopr_core.loops.instances import Instance
from autopr_core.loops.rows import Row
from autopr_core.loops.scores import TOPS
from autopr_shell.flows.locate import survey_issue
from autopr_shell.index.snapshot import open_snapshot
from autopr_shell.loops.data_set import DataSet, issue_of
from autopr_shell.loops.journal import forget, remembered
from autopr_shell.loops.own_code import code_version
from autopr_shell.loops.pool import Loop, run_all
from autopr_shell.progress import Progress, Report

_FILE = "ranking.json"


def rank_all(data: DataSet, out: Path, embedding_model: str | None, loop: Loop, *, fresh: bool) -> list[Row]:
    def work(instance: Instance, report: Report) -> Row:
        report(Progress("locate", "Ranking the files"))
        started = time.monotonic()
        survey = survey_issue(
            open_snapshot(*data.base_of(instance), report), issue_of(instance), embedding_model
        )
        ranking = tuple(rank(survey, max(TOPS)))
        return Row(instance.instance_id, "ranked", ranking=ranking, seconds=time.monotonic() - started)

    def once(instance: Instance, report: Report) -> Row:
        inputs = (instance.base_commit, instance.problem_statement, embedding_model, code_version())
        return remembered(out / instance.instance_id / _FILE, inputs, partial(work, instance, report))

    if fresh:
        forget(out / each.instance_id / _FILE for each in data.instances)
    return run_all(loop, {each.instance_id: partial(once, each) for each in data.instances})
