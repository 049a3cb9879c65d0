"""Why a run ended without a fix, and why a patch is not published."""

from autopr_core.errors import Problem, UsageProblem


class NoModel(UsageProblem):
    advice: str
    cause = "Solving an issue needs a model, and none is named."
    next_step = "{advice}"


class Unsure(Problem):
    questions: str
    cause = "The model is not sure enough of what is wanted to change any code.\n{questions}"
    next_step = "Add that to the issue, then try again."


class BudgetSpent(Problem):
    limit: str
    setting: str
    cause = "The run reached its limit of {limit}."
    next_step = "Narrow the issue, or raise {setting}."


class ProtectedPath(Problem):
    path: str
    cause = "The fix would change {path}, which is protected."
    next_step = "Make that change by hand, or take the path out of `protected_paths` if it is listed there."


class NoFix(Problem):
    reason: str
    cause = "The model made no change that could be applied: {reason}"
    next_step = "Name the file or the failing call in the issue, or choose a stronger model."


class RepairFailed(Problem):
    reason: str
    cause = "The model's further edits could not be applied: {reason}"
    next_step = "Its earlier ones are kept."


class SetupFailed(Problem):
    output: str
    cause = "The set-up command failed:\n{output}"
    next_step = "Correct `setup_command`."


class BadTranscript(UsageProblem):
    path: str
    fault: str
    cause = "The transcript {path} cannot be replayed: {fault}."
    next_step = "Replay it on the issue and commit, and with the settings, that it was recorded with."


class BaseNotPublished(Problem):
    sha: str
    branch: str
    cause = "The patch is for commit {sha}, which is not on GitHub's {branch}."
    next_step = "Push that commit first, or solve again with --base {branch}, which starts from the remote's."


class WrongTree(Problem):
    made: str
    tested: str
    cause = "GitHub made {made} of the patch, and not the tree {tested}, so nothing was pushed."
    next_step = "Download the proposal, and publish it from a terminal with `autopr create --from DIR`."


class JobLost(Problem):
    cause = "The generate job ended without a proposal: it crashed, ran out of time or was cancelled."
    next_step = "See its log for the cause."


class NoWriteAccess(Problem):
    login: str
    cause = "Only someone with write access can start autopr, and {login} does not have it."
    next_step = "Ask a maintainer to start it."
