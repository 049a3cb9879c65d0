"""Problems with a batch of issues, and with an evaluation."""

from autopr_core.errors import Problem, UsageProblem


class SharedBudgetSpent(Problem):
    """Not a `BudgetSpent`, which would turn half a fix into a draft: this run can be taken up again."""

    limit: int
    cause = "The overall budget of {limit:,} tokens has no room for another call."
    next_step = "Run again with a larger --budget; no reply is paid for twice."


class NoWorkflow(UsageProblem):
    repository: str
    branch: str
    cause = "{repository} has no .github/workflows/autopr.yml on {branch}, or your token cannot see it."
    next_step = "Run `autopr init` in a clone of it, and push the two workflows to {branch}."


class WorkflowDisabled(UsageProblem):
    repository: str
    cause = "The autopr workflow of {repository} is disabled."
    next_step = "Enable it with `gh workflow enable autopr.yml --repo {repository}`."


class DispatchRefused(Problem):
    detail: str
    cause = "GitHub refused to start autopr.yml: {detail}"
    next_step = (
        "The token needs `actions: write`, and the workflow the input `issue` that `autopr init` writes."
    )


class NotOnGitHub(UsageProblem):
    name: str
    cause = "{name} is a file, and a run in Actions can only solve an issue on GitHub."
    next_step = "Open it as an issue, or solve it here, without --remote."


class FlagsClash(UsageProblem):
    flag: str
    other: str
    cause = "{flag} has no meaning {other}."
    next_step = "Leave it out."


class BadInstances(UsageProblem):
    path: str
    fault: str
    cause = "{path} cannot be evaluated: {fault}."
    next_step = "Give SWE-bench instances, as JSON lines or a JSON list; docs/eval.md lists the fields."


class NoClone(Problem):
    repository: str
    folder: str
    cause = "{folder} holds no clone of {repository}."
    next_step = "Put one there as OWNER__NAME, or leave out --clones to have it cloned."


class SetupDeclined(UsageProblem):
    cause = "The instances' set-up commands were not allowed, so nothing was evaluated."
    next_step = "Answer yes, or pass --allow-setup."


class AnswersInReach(UsageProblem):
    path: str
    mount: str
    cause = "{path} holds answers, and the solver could read it: the sandbox sees {mount}."
    next_step = "Move it out of that folder, or take the folder out of PATH or AUTOPR_SANDBOX_MOUNTS."


class CannotGrade(Problem):
    fault: str
    cause = "The patch was not graded: {fault}."
    next_step = "Correct that and run again; no reply is paid for twice."


class SelfTestFailed(Problem):
    faults: str
    cause = "The self-test failed: {faults}."
    next_step = "Run `autopr doctor` to check git and the sandbox."
