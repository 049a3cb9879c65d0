"""Problems with writing the workflows and with running them."""

from autopr_core.errors import Problem, UsageProblem


class UnknownAction(UsageProblem):
    reason: str
    sha: str
    cause = "autopr cannot tell where its action is on GitHub: {reason}."
    next_step = "Run `autopr init --action OWNER/REPO@{sha}`, naming a repository there that has this autopr."


class UnpushedAction(UsageProblem):
    clone: str
    action: str
    cause = "autopr was installed from {clone}, whose commit is not pushed, so a runner could not fetch it."
    next_step = "Push it to origin, then run `autopr init --action {action}`."


class BadAction(UsageProblem):
    name: str
    cause = "--action: {name!r} is not of the form OWNER/REPO@REF."
    next_step = "Name a commit, a tag or a branch after the @, as in `--action octocat/autopr@main`."


class WouldOverwrite(Problem):
    path: str
    cause = "{path} exists already and differs, so nothing was written."
    next_step = "Pass --force to replace it."


class NoWorkflow(UsageProblem):
    path: str
    cause = "{path} does not exist."
    next_step = "Run `autopr init` first."


class NotAnAiBranch(UsageProblem):
    name: str
    cause = "The workflows run for branches under ai/, and {name} is not one."
    next_step = "Switch to such a branch, name one with --head, or pass --issue N."


class WorkflowFailed(Problem):
    detail: str
    cause = "The workflow did not finish under act: {detail}."
    next_step = "The log above shows the step that stopped it."


class UnsupportedEvent(UsageProblem):
    name: str
    cause = "The event {name!r} does not name a branch to describe or an issue to solve."
    next_step = "Run the action from the workflows that `autopr init` writes."
