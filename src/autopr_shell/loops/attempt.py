"""One run of `solve` within a loop, as a row."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autopr_core.errors.system import UnwritableFile
from autopr_core.loops.rows import Row, solved_row
from autopr_core.proposal import FACTS_FILE
from autopr_core.solving.policy import PATCH_FILE
from autopr_shell.authoring import endpoint_of, no_model
from autopr_shell.failure import Failed
from autopr_shell.flows.named_issue import Job
from autopr_shell.loops.journal import forget, get_settings_input, remembered
from autopr_shell.progress import Progress, Report
from autopr_shell.proposals import load_proposal
from autopr_shell.settings import Settings
from autopr_shell.solving.budget import SharedBudget

# In an issue's folder.
RESULT_FILE, TRANSCRIPT_FILE, PROPOSAL = "result.json", "transcript.json", "proposal"


def model_name(settings: Settings) -> str:
    """Asked first, so that a missing model is one error and not one for each issue."""
    if settings.replay:
        return "replay"
    if not (endpoint := endpoint_of(settings)):
        raise Failed(no_model())
    return endpoint.model


def solved_once(folder: Path, inputs: object, settings: Settings, work: Callable[[], Row]) -> Row:
    def recalled() -> Row:
        return remembered(folder / RESULT_FILE, (inputs, get_settings_input(solving), replies), work)

    replies = settings.replay and settings.replay.is_file() and settings.replay.read_bytes()
    # How a fix is published does not change the fix.
    solving = replace(
        settings,
        draft=False,
        labels=(),
        reviewers=(),
        assignees=(),
        signoff=False,
        dry_run=False,
        from_file=frozenset(),
    )
    row = recalled()
    if row.outcome == "proposed" and not all(
        (folder / PROPOSAL / name).is_file() for name in (FACTS_FILE, PATCH_FILE)
    ):
        forget([folder / RESULT_FILE])
        row = recalled()
    return replace(row, folder=str(folder / PROPOSAL))


def in_loop(job: Job, folder: Path, budget: SharedBudget) -> Job:
    request = replace(
        job.request, out=folder / PROPOSAL, transcript=folder / TRANSCRIPT_FILE, budget=budget, resumes=True
    )
    return replace(job, request=request)


def attempt(name: str, job: Job, run: Callable[[Report], object], report: Report) -> Row:
    ranking: list[str] = []

    def noting_the_ranking(progress: Progress) -> None:
        if progress.stage == "locate" and isinstance(progress.found, list | tuple):
            ranking[:] = [file.path for file in progress.found]
        report(progress)

    folder, problem = job.request.out, None
    try:
        run(noting_the_ranking)
    except Failed as failed:
        if isinstance(failed.problem, UnwritableFile):  # proposal.json may be an earlier run's
            raise
        problem = failed.problem
    return replace(solved_row(name, load_proposal(folder).facts, problem), ranking=tuple(ranking))
