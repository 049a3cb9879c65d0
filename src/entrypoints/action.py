"""The composite action's one step: inputs in, and outputs, annotations and a summary out."""

import os
from collections.abc import Mapping
from pathlib import Path

from autopr_core.errors.system import BadSetting
from autopr_core.github.events import Event
from autopr_core.github.repository import GITHUB_COM, Repository
from autopr_core.markdown.safety import code_block, safe_line
from autopr_core.proposal import FACTS_FILE, Proposal, outcome_of
from autopr_core.text import one_line, without_workflow_commands
from autopr_shell.failure import Failed, explain
from autopr_shell.flows.create import Outcome, create
from autopr_shell.flows.generate import Request, generate
from autopr_shell.flows.triggered import admit, conclude
from autopr_shell.git import Git
from autopr_shell.github.api import GitHub, route_of
from autopr_shell.github.event import current_event
from autopr_shell.github.status import Status
from autopr_shell.progress import Progress
from autopr_shell.proposal_writer import save_failure
from autopr_shell.proposals import load_proposal
from autopr_shell.publishing.placement import Order
from autopr_shell.settings import Settings, load_settings
from autopr_shell.span import event_base, event_span
from entrypoints import console


def main() -> None:
    # An input that was left empty must not hide a variable that the job sets.
    for name, value in list(os.environ.items()):
        if name.startswith("AUTOPR_INPUT_") and value:
            os.environ[name.replace("_INPUT", "", 1)] = value
    try:
        if not (
            phase := {"gate": _gate, "generate": _generate, "create": _create}.get(
                os.environ.get("AUTOPR_PHASE", "")
            )
        ):
            raise Failed(BadSetting("phase", "it must be gate, generate or create."))
        phase(current_event())
    except Failed as failed:
        if os.environ.get("AUTOPR_PHASE") == "generate" and not (_folder() / FACTS_FILE).exists():
            save_failure(_folder(), failed.problem, _report)  # so that `create` can name the cause
        _annotate("error", explain(failed.problem))
        _publish(
            {"outcome": outcome_of(failed.problem)},
            f"### autopr stopped\n\n{code_block(explain(failed.problem))}",
        )
        raise


def _gate(event: Event) -> None:
    admitted = _is_dry_run() or admit(_repository(), event, _report)
    _publish({"outcome": "admitted" if admitted else "refused"}, "")


def _generate(event: Event) -> None:
    git, settings = _checkout()
    if event.issue and not event.ignored_because:
        proposal = _solve(git, settings, event)
    else:
        route = None if settings.dry_run else route_of(git)
        proposal = generate(
            git,
            settings,
            Request(_folder(), event, lambda: event_span(git, settings, event, route), route),
            _report,
        )
    headline = proposal.title or f"Nothing to propose. {proposal.facts.reason}"
    console.show(headline)
    _publish({"outcome": proposal.facts.outcome}, f"### {safe_line(headline)}\n\n{proposal.body}")


def _solve(git: Git, settings: Settings, event: Event) -> Proposal:
    from autopr_shell.flows.revise import Call, starting_point
    from autopr_shell.flows.solve import solve  # the other phases never load a model's client
    from autopr_shell.github.issues import issue_of_event
    from autopr_shell.solving.run import Request

    route, review = None if settings.dry_run else route_of(git), None
    if event.asked and event.issue:
        call = Call(event.issue, event.default_branch or "", event.asked.instruction, event.asked.time)
        issue, review = starting_point(git, route_of(git), call, _report)
        base = review.pull.head
    else:
        issue = issue_of_event(_repository(), event, offline=settings.dry_run)
        base = event_base(git, settings, event, route)
    transcript = Path(os.environ["RUNNER_TEMP"], "autopr-transcript", "transcript.json")
    request = Request(issue, base, git.directory, _folder(), transcript, route, review=review)
    return solve(git, settings, request, _report)


def _create(event: Event) -> None:
    def publish(proposal: Proposal) -> Outcome:
        git, settings = _checkout()
        return create(Order(git, settings, git.directory, proposal, _report, event))

    if event.issue and not (event.ignored_because or _is_dry_run()):
        result = conclude(Status(GitHub(_repository()), event.issue), event, _folder(), publish)
    else:
        result = publish(load_proposal(_folder()))
    console.show(f"{result.message} {result.url or ''}")
    outputs = {"operation": result.operation, "number": result.number, "url": result.url}
    outcome = load_proposal(_folder()).facts.outcome if (_folder() / FACTS_FILE).exists() else "nothing"
    _publish(outputs | {"outcome": outcome}, f"{safe_line(result.message)} {result.url or ''}")


def _checkout() -> tuple[Git, Settings]:
    git = Git.open(Path.cwd())
    return git, load_settings(git.directory, {})


def _is_dry_run() -> bool:
    """From the environment alone, so that a broken settings file cannot silence the issue's comment."""
    return load_settings(None, {}).dry_run


def _repository() -> Repository:
    return Repository(os.environ["GITHUB_REPOSITORY"], os.environ.get("GITHUB_SERVER_URL", GITHUB_COM))


def _folder() -> Path:
    return Path(os.environ.get("AUTOPR_PROPOSAL") or Path(os.environ["RUNNER_TEMP"], "autopr-proposal"))


def _report(progress: Progress) -> None:
    if progress.warning:
        _annotate("warning", progress.message)
    else:
        console.report(progress)


def _annotate(level: str, message: str) -> None:
    print(
        f"::{level} title=autopr::{without_workflow_commands(one_line(message)).replace('%', '%25')}",
        flush=True,
    )


def _publish(outputs: Mapping[str, object], summary: str) -> None:
    """Every output is one line, so no value can start another."""
    lines = "\n".join(f"{name}={one_line(str(value or ''))}" for name, value in outputs.items())
    for variable, text in [("GITHUB_OUTPUT", lines), ("GITHUB_STEP_SUMMARY", summary)]:
        with Path(os.environ.get(variable, os.devnull)).open("a", encoding="utf-8") as file:
            print(text, file=file)


if __name__ == "__main__":
    console.leave(console.guarded(main))
