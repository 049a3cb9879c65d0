"""Problems with starting the server, with a request to it, and with one of its runs."""

from autopr_core.errors import Problem, UsageProblem


class PortUnavailable(UsageProblem):
    port: int
    reason: str
    cause = "Cannot listen on port {port}: {reason}."
    next_step = "Choose another with --port."


class NewerDatabase(UsageProblem):
    path: str
    version: int
    cause = "{path} was written by a newer autopr (schema {version}), so it was left alone."
    next_step = "Upgrade autopr, or choose another AUTOPR_CACHE_DIR."


class BadDatabase(Problem):
    path: str
    reason: str
    cause = "Cannot keep runs in {path}: {reason}."
    next_step = "Check that it can be written, move it aside, or choose another AUTOPR_CACHE_DIR."


class NoToken(Problem):
    cause = "This needs the server's token."
    next_step = "Open the link that `autopr serve` printed, or send the header `Authorization: Bearer TOKEN`."


class ForeignRequest(Problem):
    header: str
    cause = "The request's {header} is not this server's own."
    next_step = "Use the address that `autopr serve` printed."


class RequestTooLarge(Problem):
    limit: int
    cause = "A request's body must state its length, and be at most {limit:,} bytes."
    next_step = "Send less, with a Content-Length header."


class NotUnderstood(Problem):
    status: int
    detail: str
    cause = "The API does not take this request: {detail}."
    next_step = "See /docs for its paths, methods and bodies."


class BadRequest(UsageProblem):
    field: str
    fault: str
    cause = "{field}: {fault}."
    next_step = "Correct it and send it again."


class NotAGitHubIssue(UsageProblem):
    text: str
    cause = "{text!r} does not name an issue on GitHub."
    next_step = "Give an issue's link, or owner/name#N."


class NoSuchRun(Problem):
    cause = "There is no such run."
    next_step = "Pick one from the list of runs, or start a new one."


class QueueFull(Problem):
    limit: int
    cause = "The queue is full: {limit} runs are working or waiting."
    next_step = "Try again when one has ended, or start the server with a larger --queue."


class WrongState(Problem):
    action: str
    state: str
    cause = "This run cannot be {action}, because its state is {state}."
    next_step = "Look at its status, or start a new run."


class NeedsAnswer(Problem):
    question: str
    cause = "{question}"
    next_step = "Nothing was sent to GitHub. To say yes, approve again with this question as `confirm`."


class NotPublished(Problem):
    reason: str
    cause = "No pull request was opened."
    next_step = "{reason}"


class ServerStopped(Problem):
    cause = "The server stopped before this run had ended."
    next_step = "Run it again."


class PublishingStopped(Problem):
    cause = "The server stopped while it was opening the pull request."
    next_step = "Approve again; that opens no second one."


class WorkerLost(Problem):
    detail: str
    cause = "The run's process ended without a result ({detail})."
    next_step = "See what the server printed, and run it again."
