"""Problems with naming and reading an issue or a repository."""

from autopr_core.errors import Problem, UsageProblem


class NotAnIssue(UsageProblem):
    argument: str
    cause = "{argument!r} is neither an issue nor a file."
    next_step = "Give a number, owner/repo#N, an issue's URL, or a text file whose first line is the title."


class EmptyIssue(UsageProblem):
    path: str
    cause = "{path} holds no text."
    next_step = "Put the issue's title on the first line, and its body below."


class IssueNotFound(Problem):
    name: str
    cause = "GitHub has no issue {name} that you can see."
    next_step = "Check the number. For a private repository, run `gh auth login` or set GH_TOKEN."


class IssueIsPullRequest(UsageProblem):
    name: str
    cause = "{name} is a pull request, not an issue."
    next_step = "To change it, run `autopr revise {name}`, or comment `/autopr` on it."


class IssueTransferred(UsageProblem):
    name: str
    new_name: str
    url: str
    cause = "{name} was transferred and is now {new_name}: {url}"
    next_step = "Give {new_name} as the issue to work on it in that repository."


class AmbiguousListEntry(UsageProblem):
    path: str
    entry: str
    cause = "{path}: cannot tell which issues {entry!r} names."
    next_step = "Put the issues first on the line, as in `#1, #2`, and start any other text with ` # `."


class UnknownHost(UsageProblem):
    server_url: str
    cause = "{server_url} is not a GitHub server that autopr knows, so nothing was sent to it."
    next_step = "If it is your GitHub Enterprise server, set GITHUB_SERVER_URL={server_url}"


class NoSuchRepository(UsageProblem):
    argument: str
    cause = "{argument!r} is neither a folder nor a GitHub repository."
    next_step = "Give the path of a clone, owner/repo, or a repository's URL."


class CloneFailed(Problem):
    url: str
    output: str
    cause = "Cannot clone {url}: {output}"
    next_step = "Check the name. For a private repository, run `gh auth login` or set GH_TOKEN."
