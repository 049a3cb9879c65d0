"""Problems with GitHub's API and with opening a pull request."""

from autopr_core.errors import Problem, UsageProblem


class NotLoggedIn(UsageProblem):
    detail: str
    cause = "GitHub did not accept a login: {detail}"
    next_step = "Run `gh auth login`, or set GH_TOKEN to a valid token."


class GitHubUnavailable(Problem):
    request: str
    detail: str
    retry_after: float | None = None
    is_rate_limit: bool = False  # so the request surely had no effect
    cause = "GitHub did not serve {request}: {detail}"
    next_step = "Nothing is lost. Run again in a few minutes."


class GitHubRefused(Problem):
    request: str
    status: int
    detail: str
    cause = "GitHub refused {request} (HTTP {status}): {detail}"
    next_step = "Check the names in it and the token's access; opening a PR needs `pull-requests: write`."


class ActionsMayNotOpen(Problem):
    compare_url: str
    cause = "GitHub Actions is not permitted to create pull requests in this repository."
    next_step = (
        'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > '
        "General, in the repository and in its organisation. Or open this one yourself: {compare_url}"
    )


class PullRefused(Problem):
    detail: str
    compare_url: str
    cause = "GitHub refused to open the pull request: {detail}"
    next_step = "Check that the token has `pull-requests: write`. Or open this one yourself: {compare_url}"


class DraftConversionFailed(Problem):
    number: int
    detail: str
    cause = "#{number} could not be converted to a draft, although its head is not ready for review: {detail}"
    next_step = (
        "Convert it by hand before anyone merges it. "
        "On GitHub, the token needs `contents: write` and `pull-requests: write` for this."
    )


class NoBranch(UsageProblem):
    cause = "The proposal describes a commit that is not a branch (detached HEAD), so no PR can start there."
    next_step = "Switch to a branch or pass --head BRANCH, and generate again."


class HeadIsBase(UsageProblem):
    branch: str
    cause = "The work is on {branch} itself, the branch that the pull request would go into."
    next_step = "Move it to its own branch with `git switch -c ai/NAME`, and generate again."


class WrongBase(Problem):
    described: str
    wanted: str
    cause = "The proposal compares with {described}, but the pull request goes into {wanted}."
    next_step = "Generate again with --base {wanted}, or with --base {described} to send it there."


class BodyTooLong(Problem):
    length: int
    limit: int
    cause = "The body would be {length:,} characters long, and GitHub takes {limit:,}."
    next_step = "Shorten pr-body.md, the template, or the text that was added to the pull request."
