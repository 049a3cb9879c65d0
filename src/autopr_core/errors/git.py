"""Problems with the local repository and its remotes."""

from autopr_core.errors import Problem, UsageProblem


class NotARepository(UsageProblem):
    directory: str
    cause = "{directory} is not in a git repository."
    next_step = "Run autopr inside your clone."


class DubiousOwnership(Problem):
    directory: str
    cause = "git refuses {directory} because another user owns it (dubious ownership)."
    next_step = "If you trust it, run: git config --global --add safe.directory {directory}"


class GitTimedOut(Problem):
    command: str
    seconds: float
    cause = "git {command} timed out after {seconds:g} s."
    next_step = "Try again; if it repeats, run that git command by hand to see what it waits for."


class GitFailed(Problem):
    command: str
    output: str
    cause = "git {command} failed: {output}"
    next_step = "Fix what git reports, then run again."


class ShallowClone(Problem):
    cause = "This clone is shallow, so the branch's commits cannot be told from the base's."
    next_step = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."


class UnknownRevision(UsageProblem):
    name: str
    cause = "There is no branch or commit named {name!r} in this clone."
    next_step = "Check the spelling, or run `git fetch` first."


class UnknownBase(UsageProblem):
    cause = "This clone does not say which branch is the default."
    next_step = "Pass --base BRANCH, or run `git remote set-head origin --auto` once."


class UnrelatedHistories(Problem):
    base: str
    head: str
    cause = "{base} and {head} have no commit in common."
    next_step = "Pass the branch that this work started from with --base."


class UnknownRepository(UsageProblem):
    cause = "No git remote names a GitHub repository."
    next_step = "Add one with `git remote add origin URL`, or set GITHUB_REPOSITORY=owner/name."


class BranchDiverged(Problem):
    branch: str
    cause = "The remote's {branch} has commits that yours lacks, and autopr never force-pushes."
    next_step = "Pull them, or push the branch yourself; then run autopr again."


class BranchBlocked(Problem):
    branch: str
    blocker: str
    compare_url: str
    cause = "The remote's branch {blocker} blocks the name {branch}: git cannot hold both."
    next_step = (
        "The work is kept. Rename one of the two and run autopr again, and it will be at {compare_url}"
    )


class PushRefused(Problem):
    branch: str
    output: str
    remedy: str
    compare_url: str
    cause = "GitHub refused the push to {branch}: {output}"
    next_step = "The work is kept. {remedy}, then run autopr again, and it will be at {compare_url}"


class HookRefused(Problem):
    branch: str
    remote: str
    hook_exit_code: int
    output: str
    cause = "The pre-push hook refused the push of {branch} (exit code {hook_exit_code}):\n{output}"
    next_step = (
        "Nothing was pushed. Fix what the hook reports, or run `git push {remote} {branch}` yourself; "
        "then run autopr again."
    )


class HookTimedOut(Problem):
    branch: str
    remote: str
    seconds: float
    cause = "The push of {branch} and its pre-push hook did not finish within {seconds:g} s."
    next_step = "Run `git push {remote} {branch}` yourself, then run autopr again."


class BranchTooLarge(Problem):
    limit: int
    cause = "The branch is more than {limit:,} commits ahead of its base."
    next_step = "Check that --base names the branch that this work started from."


class MessagesTooLarge(Problem):
    megabytes: int
    cause = "The branch's commit messages come to more than {megabytes} MB."
    next_step = "Check that --base names the branch that this work started from, or shorten the messages."


class BranchRewritten(Problem):
    branch: str
    cause = "{branch} no longer holds the commit that the proposal describes, so that is not pushed."
    next_step = "Run `autopr run`, or generate again."


class DefaultBranchPush(UsageProblem):
    branch: str
    cause = "{branch} is the default branch, which autopr never pushes to."
    next_step = "Move the work to its own branch with `git switch -c ai/NAME`, or push it yourself."


class NotOnRemote(UsageProblem):
    branch: str
    repository: str
    cause = "{repository} has no branch {branch} for the pull request to go into."
    next_step = "Push that branch first, or name another with --base."
