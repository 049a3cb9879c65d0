"""The GraphQL endpoint, its error format, and the one mutation that has no REST equivalent."""

from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.github import GitHubRefused, GitHubUnavailable
from autopr_core.text import one_line, shorten

CONVERT_TO_DRAFT = """
mutation($id: ID!) {
  convertPullRequestToDraft(input: {pullRequestId: $id}) { pullRequest { isDraft } }
}
"""
GRAPHQL_REQUEST = "POST /graphql"


def get_graphql_url(api_url: str) -> str:
    """GitHub Enterprise Server has REST at /api/v3 and GraphQL at /api/graphql."""
    return f"{api_url.removesuffix('/v3')}/graphql"


def read_graphql_data(reply: Any) -> Result[dict[str, Any], Problem]:
    """Return the `data` of `reply`. GraphQL reports errors, rate limits included, with HTTP 200."""
    if not isinstance(reply, dict):
        reply = {}
    errors = reply.get("errors")
    if isinstance(errors, list) and errors and isinstance(errors[0], dict):
        detail = shorten(one_line(str(errors[0].get("message", ""))), 500)
        if errors[0].get("type") == "RATE_LIMITED":
            return Failure(GitHubUnavailable(GRAPHQL_REQUEST, detail, is_rate_limit=True))
        return Failure(GitHubRefused(GRAPHQL_REQUEST, 200, detail))
    if not isinstance(reply.get("data"), dict):
        return Failure(GitHubUnavailable(GRAPHQL_REQUEST, "the reply was not of the expected form"))
    return Success(reply["data"])
