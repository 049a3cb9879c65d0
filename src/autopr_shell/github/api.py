"""One REST or GraphQL request through `gh api`, with a timeout and with retries."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

from autopr_core.errors.github import GitHubRefused, GitHubUnavailable, NotLoggedIn
from autopr_core.errors.system import BadSetting, MissingProgram
from autopr_core.github.graphql import GRAPHQL_REQUEST, get_graphql_url, read_graphql_data
from autopr_core.github.replies import Reply, read_reply
from autopr_core.github.repository import GITHUB_COM, Repository, Route, find_route, parse_remote
from autopr_shell.failure import Failed, require
from autopr_shell.git import Git

T = TypeVar("T")

TIMEOUT = 30.0
RETRY_SECONDS = 100.0
ATTEMPTS = 4
_PAGE, _MOST_PAGES = 100, 50
_GH_VARIABLES = {
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_FORCE_TTY": "",
    "CLICOLOR_FORCE": "0",
    "GH_DEBUG": "",
    "GOGC": "off",  # a fifth of gh's short life goes to collecting garbage
}


def route_of(git: Git, branch: str | None = None) -> Route:
    named = os.environ.get("GITHUB_REPOSITORY")
    if named and not parse_remote(f"{GITHUB_COM}/{named}"):
        raise Failed(BadSetting("GITHUB_REPOSITORY", f"{named!r} is not of the form owner/name."))
    server_url = os.environ.get("GITHUB_SERVER_URL", "").rstrip("/")
    return require(find_route(git.remotes(), named, server_url, branch))


def token_for(repository: Repository) -> str | None:
    """The environment's token, unless a git remote alone named the host: that could be anyone's."""
    host_is_known = repository.server_url in (GITHUB_COM, os.environ.get("GITHUB_SERVER_URL", "").rstrip("/"))
    return _token() if host_is_known else None


def _token() -> str | None:
    return os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")


def persistently(attempt: Callable[[], T]) -> T:
    """Tries again for as long as GitHub is only unavailable."""
    from autopr_shell.retrying import retrying  # an offline run never needs tenacity

    return retrying(GitHubUnavailable, attempts=ATTEMPTS, deadline=time.monotonic() + RETRY_SECONDS)(attempt)


@contextmanager
def unless_refused(*statuses: int) -> Iterator[None]:
    """Leaves the block when GitHub refuses a request with one of `statuses`, or with any if none is given."""
    try:
        yield
    except Failed as failed:
        if not (
            isinstance(refusal := failed.problem, GitHubRefused)
            and refusal.status in (statuses or [refusal.status])
        ):
            raise


def _as_it_is(data: Any) -> Any:
    return data


@dataclass(frozen=True)
class GitHub:
    repository: Repository

    def request(self, method: str, path: str, body: object = None, read: Callable[[Any], T] = _as_it_is) -> T:
        """`path` is below /repos/OWNER/NAME. Only for requests that are safe to repeat."""
        return persistently(lambda: self._request(method, path, body, lambda reply: read(reply.data)))

    def request_once(self, method: str, path: str, body: object) -> Any:
        return self._request(method, path, body, lambda reply: reply.data)

    def request_graphql(self, query: str, variables: dict[str, str]) -> dict[str, Any]:
        """Return the reply's `data`. Only for a `query` that is safe to repeat."""
        url = get_graphql_url(self._get_api_url())
        body = {"query": query, "variables": variables}

        def attempt() -> dict[str, Any]:
            stdout, stderr = self._exchange(GRAPHQL_REQUEST, "POST", url, body)
            reply = require(read_reply(GRAPHQL_REQUEST, stdout, stderr, time.time()))
            return require(read_graphql_data(reply.data))

        return persistently(attempt)

    def listing(self, path: str, read: Callable[[Any], T], under: str | None = None) -> Iterator[T]:
        """Page by page, as far as it is read. A reply's link is not followed: gh would send it the token."""

        def read_page(reply: Reply) -> tuple[list[T], bool]:
            items = reply.data[under] if under else reply.data
            if not isinstance(items, list):
                raise TypeError("not a list")
            return [read(item) for item in items], reply.has_next_page or len(items) == _PAGE

        for page in range(1, _MOST_PAGES + 1):
            query = f"{'&' if '?' in path else '?'}per_page={_PAGE}&page={page}"
            items, goes_on = persistently(partial(self._request, "GET", path + query, None, read_page))
            yield from items
            if not goes_on:
                return

    def token(self) -> str:
        """The token that requests are made with, for handing to another program."""
        host = urlsplit(self.repository.server_url).netloc
        if not (
            token := self._environment_token() or self._gh("auth", "token", "--hostname", host).stdout.strip()
        ):
            raise Failed(NotLoggedIn(f"gh has no token for {host}."))
        return token

    def _request(self, method: str, path: str, body: object, read: Callable[[Reply], T]) -> T:
        path = f"/repos/{self.repository.name}{path}"
        url = self._get_api_url() + path
        name = f"{method} {path.partition('?')[0]}"
        reply = require(read_reply(name, *self._exchange(name, method, url, body), time.time()))
        try:
            return read(reply)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise Failed(GitHubUnavailable(name, "the reply was not of the expected form")) from error

    def _get_api_url(self) -> str:
        return os.environ.get("GITHUB_API_URL", "").rstrip("/") or self.repository.api_url

    def _exchange(self, name: str, method: str, url: str, body: object) -> tuple[str, str]:
        """The reply with its headers, and whatever the client had to say."""
        payload = [] if body is None else ["--input", "-"]
        done = self._gh("api", "--include", "--method", method, url, *payload, stdin=json.dumps(body))
        return done.stdout, done.stderr

    def _environment_token(self) -> str | None:
        return _token() if os.environ.get("GITHUB_API_URL") else token_for(self.repository)

    def _gh(self, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        env = os.environ | _GH_VARIABLES
        if token := self._environment_token():
            env.setdefault("GH_ENTERPRISE_TOKEN", token)  # gh sends GH_TOKEN to github.com only
        try:
            return subprocess.run(
                ["gh", *args],
                input=stdin,
                env=env,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT,
            )
        except FileNotFoundError as error:
            raise Failed(MissingProgram("gh", "https://cli.github.com")) from error
        except subprocess.TimeoutExpired as error:
            raise Failed(GitHubUnavailable(f"gh {args[0]}", f"no reply within {TIMEOUT:g} s")) from error
