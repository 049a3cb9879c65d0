"""Works out which GitHub repository a clone belongs to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.git import UnknownRepository

GITHUB_COM = "https://github.com"

_REMOTE_URL = re.compile(
    r"""(?: (?P<scheme>https?)://(?:[^/]*@)?(?P<site>[^/@]+)/
          | (?:ssh|git)://(?:[^/]*@)?(?P<host>[^/:@]+)(?::\d+)?/
          | (?:[^/@]+@)?(?P<scp_host>[^/:@]{2,}):/? )
        (?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?""",
    re.VERBOSE,
)
# People with several accounts give github.com an alias in their ssh config.
_GITHUB_HOST = re.compile(
    r"(?:www\.|ssh\.)?github\.com|(?:[\w-]+-)?github(?:\.com)?(?:[-_]\w+)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Repository:
    name: str  # owner/name
    server_url: str = GITHUB_COM

    @property
    def owner(self) -> str:
        return self.name.partition("/")[0]

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.name}"

    @property
    def api_url(self) -> str:
        return "https://api.github.com" if self.server_url == GITHUB_COM else f"{self.server_url}/api/v3"

    def is_named(self, name: str) -> bool:
        return self.name.casefold() == name.casefold()


@dataclass(frozen=True)
class Route:
    """Where a branch is pushed, and where its pull request opens. They differ for a fork."""

    target: Repository
    source: Repository
    target_remote: str  # as git takes it: a remote's name, or a URL
    source_remote: str

    @property
    def direct(self) -> "Route":
        """For a branch of the target itself, whichever fork the user pushes to."""
        return Route(self.target, self.target, self.target_remote, self.target_remote)

    def head_name(self, branch: str) -> str:
        return branch if self.source == self.target else f"{self.source.owner}:{branch}"

    def compare_url(self, base: str, branch: str) -> str:
        return (
            f"{self.target.url}/compare/{quote(base)}...{quote(self.head_name(branch), safe='/:')}?expand=1"
        )


@dataclass(frozen=True)
class Remotes:
    urls: Mapping[str, str]
    chosen: str | None = None  # with `gh repo set-default`
    push_default: str | None = None
    push_by_branch: Mapping[str, str] = field(default_factory=dict)

    def preferred(self, named: str | None) -> list[str]:
        """The one that pull requests go to comes first: the `named` repository's, else as gh picks."""

        def rank(remote: str) -> tuple[bool, ...]:
            found = parse_remote(self.urls[remote])
            is_named = bool(named and found and found.is_named(named))
            return is_named, remote == self.chosen, remote == "upstream", remote == "origin"

        return sorted(self.urls, key=rank, reverse=True)


def parse_remotes(config: str) -> Remotes:
    """From `git config --null --get-regexp`."""
    values = dict(re.findall(r"([^\n\0]*)\n([^\0]*)", config))

    def each(pattern: str) -> dict[str, str]:
        return {match[1]: value for key, value in values.items() if (match := re.fullmatch(pattern, key))}

    chosen = next(iter(each(r"remote\.(.+)\.gh-resolved")), None)
    return Remotes(
        each(r"remote\.(.+)\.url"),
        chosen,
        values.get("remote.pushdefault"),
        each(r"branch\.(.+)\.pushremote"),
    )


def parse_remote(url: str) -> Repository | None:
    if not (match := _REMOTE_URL.fullmatch(url)):
        return None
    host = match["site"] or match["host"] or match["scp_host"]
    server_url = GITHUB_COM if _GITHUB_HOST.fullmatch(host) else f"{match['scheme'] or 'https'}://{host}"
    return Repository(match["name"], server_url)


def find_route(
    remotes: Remotes, named: str | None, server_url: str | None, branch: str | None = None
) -> Result[Route, Problem]:
    """`named` and `server_url` are GITHUB_REPOSITORY and GITHUB_SERVER_URL, which beat the remotes."""
    remote = next(iter(remotes.preferred(named)), None)
    found = parse_remote(remotes.urls[remote]) if remote else None
    if not (name := named or (found.name if found else None)):
        return Failure(UnknownRepository())
    target = Repository(name, server_url or (found.server_url if found else GITHUB_COM))
    if not remote or (found and not found.is_named(name)):
        return Success(Route(target, target, f"{target.url}.git", f"{target.url}.git"))
    pushes_to = remotes.push_by_branch.get(branch or "") or remotes.push_default or "origin"
    fork = parse_remote(remotes.urls.get(pushes_to, ""))
    if found and fork and fork.server_url == found.server_url and not fork.is_named(name):
        return Success(Route(target, Repository(fork.name, target.server_url), remote, pushes_to))
    return Success(Route(target, target, remote, remote))
