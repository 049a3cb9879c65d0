"""Problems with a tool's arguments, worded for the model that chose them."""

from autopr_core.errors import UsageProblem


class NoFolder(UsageProblem):
    folder: str
    cause = "{folder} is not the absolute path of a git work tree."
    next_step = "Pass the path of the user's clone as `folder`, or name the repository as owner/repo."


class FolderAsRepository(UsageProblem):
    repository: str
    cause = "{repository} is a folder, and `repository` takes owner/repo or a URL."
    next_step = "Pass a clone's absolute path as `folder`."


class NotAnIssueHere(UsageProblem):
    argument: str
    cause = "{argument!r} is neither an issue nor a file that git tracks in this repository."
    next_step = "Give a number, owner/repo#N, a URL, or the text itself: a title, a new line, and the body."
