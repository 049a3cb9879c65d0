"""Issue or review to proposal: locate, plan, edit and test, describe. Writes only that and a transcript."""

from contextlib import ExitStack

from autopr_core.errors.solving import ProtectedPath, Unsure
from autopr_core.proposal import Proposal, outcome_of
from autopr_core.solving.policy import first_protected
from autopr_core.solving.reading import as_seen
from autopr_core.solving.revision import as_query
from autopr_shell.authoring import no_model
from autopr_shell.credentials import known_secrets
from autopr_shell.dialogue import Dialogue
from autopr_shell.failure import Failed, explain, problem_of
from autopr_shell.git import Git
from autopr_shell.index.snapshot import open_snapshot
from autopr_shell.progress import Progress, Report
from autopr_shell.proposal_writer import save_proposal
from autopr_shell.sandbox.choose import choose_sandbox
from autopr_shell.settings import Settings
from autopr_shell.solving.bench import Bench
from autopr_shell.solving.checkpoint import Checkpoints
from autopr_shell.solving.desk import Desk, room_for
from autopr_shell.solving.draft import Draft
from autopr_shell.solving.editing import Editor
from autopr_shell.solving.finding import Finder
from autopr_shell.solving.metered import metered_model
from autopr_shell.solving.planning import Brief, make_plan
from autopr_shell.solving.run import Request, Run
from autopr_shell.staging import staging
from autopr_shell.templates import named_template


def solve(git: Git, settings: Settings, request: Request, report: Report) -> Proposal:
    """A run that proposes nothing leaves a proposal too, so that `create` can say why."""
    run = Run(git, settings, request, report)
    try:
        with ExitStack() as cleanup:
            return _propose(run, cleanup)
    except BaseException as error:
        if run.is_fix_saved:
            report(Progress("save", f"The fix is kept in {request.out}."))
        elif isinstance(error, Exception):
            problem = problem_of(error)
            facts = run.facts(outcome_of(problem), reason=explain(problem))
            save_proposal(request.out, Proposal(facts), report)
        raise


def _propose(run: Run, cleanup: ExitStack) -> Proposal:
    git, settings, request, report = run.git, run.settings, run.request, run.report
    issue, base, review = as_seen(request.issue, known_secrets()), request.base.sha, request.review
    template = named_template(request.root, settings)
    run.model = metered_model(
        settings, request.transcript, run.deadline, request.budget, resumes=request.resumes
    )

    run.begin("locate", f"Solving {issue.title!r} at {request.base} ({base[:7]})")
    snapshot = request.snapshot or open_snapshot(git, base, report)
    finder = Finder(snapshot, as_query(issue, review) if review else issue)
    likeliest = "".join(f"\n  {file.path}" for file in finder.leaders[:5])
    report(Progress("locate", f"Likeliest files:{likeliest}", found=finder.leaders))
    if not run.model:
        raise Failed(no_model())

    if not (sandbox := choose_sandbox(settings.sandbox, settings.sandbox_image)):
        report(Progress("test", "No sandbox works here, so nothing will be run or tested.", warning=True))
    fork = review.pull.merge_base if review else None
    bench = Bench(git, base, settings, sandbox, request.may_set_up, run.deadline, cleanup, report, fork)
    draft = Draft(cleanup.enter_context(staging(git)), base, settings.protected_paths)
    desk = Desk(draft, bench, room_for(run.model.endpoint.context_tokens), report)
    dialogue = Dialogue(run.model, report)

    run.begin("plan", f"Asking {run.model.endpoint.model} for a plan")
    run.plan = plan = make_plan(dialogue, desk, Brief(issue, finder.leaders, finder.map, review), settings)
    report(Progress("plan", f"Plan: {plan.summary}", found=plan))
    if plan.confidence == "low":
        raise Failed(Unsure("\n".join(f"- {question}" for question in plan.questions or [plan.summary])))
    if path := first_protected((file.path for file in plan.files), settings.protected_paths):
        raise Failed(ProtectedPath(path))
    bench.get_ready()

    run.begin("edit", "Asking for the edits")
    checkpoints = Checkpoints(run, issue, draft, template)
    change, fix = checkpoints.make_and_save_fix(Editor(dialogue, desk, plan, finder, review))

    run.begin("describe", f"Tests: {fix.evidence.verdict}. Describing the fix")
    return checkpoints.describe_and_save(change, fix)
