"""What keeps `doctor` from seeing a repository's set-up."""

from autopr_core.errors import Problem


class RepositoryNotFound(Problem):
    url: str
    detail: str
    cause = "This login cannot see {url}: {detail}"
    next_step = "Check the remote's URL, and that `gh auth status` names an account with access to it."


class NotShown(Problem):
    access: str
    status: int
    detail: str
    cause = "GitHub does not show this to your login (HTTP {status}): {detail}"
    next_step = "Run `autopr doctor` with a token that has {access} access."
