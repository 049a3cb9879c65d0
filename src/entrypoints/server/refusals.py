"""A problem becomes a response here."""

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse

from autopr_core.errors import Problem, UsageProblem, git, github, issues, serving
from autopr_core.errors.system import Unexpected
from autopr_shell.failure import explain

_CODES: dict[tuple[type[Problem], ...], int] = {
    (serving.NoToken,): 401,
    (serving.ForeignRequest,): 403,
    (serving.NoSuchRun, issues.IssueNotFound): 404,
    (serving.RequestTooLarge,): 413,
    (serving.QueueFull,): 429,
    (Unexpected, serving.BadDatabase): 500,
    (github.GitHubUnavailable, github.GitHubRefused, github.PullRefused, github.NotLoggedIn): 502,
    (issues.CloneFailed, git.GitFailed, git.GitTimedOut, git.PushRefused): 502,
    (UsageProblem,): 422,
}
_CONFLICT = 409
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "30"}}


class Refusal(BaseModel):
    error: str = Field(description="The kind of problem, such as QueueFull.")
    message: str = Field(description="Its cause, and on the last line the next step.")
    question: str | None = Field(None, description="With NeedsAnswer: what to send as `confirm` for a yes.")


def refusal(problem: Problem) -> JSONResponse:
    code = next((code for kinds, code in _CODES.items() if isinstance(problem, kinds)), _CONFLICT)
    code = problem.status if isinstance(problem, serving.NotUnderstood) else code
    question = problem.question if isinstance(problem, serving.NeedsAnswer) else None
    body = Refusal(error=type(problem).__name__, message=explain(problem), question=question)
    return JSONResponse(body.model_dump(exclude_none=True), code, _HEADERS.get(code))
