"""The branch as the remote has it: looking, fetching and pushing."""

import base64
import os
import re
from dataclasses import dataclass, replace
from typing import Self

from autopr_core.github.repository import Repository, Route
from autopr_core.github.transport import push_problem, transport_problem
from autopr_shell.branch import is_shallow
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.github.api import persistently, token_for

TRANSFER_TIMEOUT = 300.0
STALL_SECONDS = 30
PUSH_OPTIONS = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")


def get_transport_config(repository: Repository) -> list[tuple[str, str]]:
    """Return the git settings for any transfer with `repository`. None holds a secret."""
    return [
        (f"credential.{repository.server_url}/.helper", "!gh auth git-credential"),
        ("http.lowSpeedLimit", "1"),  # so that git's helper process gives up when we do
        ("http.lowSpeedTime", str(STALL_SECONDS)),
        ("maintenance.auto", "false"),  # it would outlive the run
    ]


@dataclass(frozen=True)
class Remote:
    git: Git
    name: str

    @classmethod
    def source(cls, git: Git, route: Route) -> Self:
        return cls._signed_in(git, route.source, route.source_remote)

    @classmethod
    def target(cls, git: Git, route: Route) -> Self:
        return cls._signed_in(git, route.target, route.target_remote)

    @classmethod
    def _signed_in(cls, git: Git, repository: Repository, name: str) -> Self:
        site = f"{repository.server_url}/"
        git = git.configured(
            *get_transport_config(repository),
            ("core.hooksPath", os.devnull),  # a hook would run the repository's code beside the token
        )
        if token := token_for(repository):
            basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            # The empty value drops a header that actions/checkout left; GitHub refuses two.
            header = f"http.{site}.extraheader"
            git = git.configured((header, ""), (header, f"Authorization: Basic {basic}"))
        return cls(git, name)

    def tip(self, branch: str) -> str | None:
        listing = self._run("ls-remote", "--", self.name, f"refs/heads/{branch}")
        return {ref: sha for sha, ref in re.findall(r"(\w+)\t(.+)", listing)}.get(f"refs/heads/{branch}")

    def default_branch(self) -> str | None:
        found = re.match(
            r"ref: refs/heads/(.+)\tHEAD", self._run("ls-remote", "--symref", "--", self.name, "HEAD")
        )
        return found[1] if found else None

    def obtain(self, branch: str) -> str | None:
        """The tip, fetched."""
        if tip := self.tip(branch):
            self.fetch(branch, tip)
        return tip

    def fetch(self, branch: str, sha: str) -> None:
        """Brings `sha`, with all its history, as objects only: no ref moves."""
        if (shallow := is_shallow(self.git)) or not self.git.commit(sha):
            self._run(*_FETCH, *["--unshallow"] * shallow, "--", self.name, f"refs/heads/{branch}")

    def fetch_commit(self, sha: str) -> None:
        self._run(*_FETCH, "--", self.name, sha)

    def push(self, branch: str, sha: str, compare_url: str, replacing: str | None = None) -> None:
        """`replacing` is the commit's own parent, or a tip that holds only our own commits."""
        options = list(PUSH_OPTIONS)
        options += [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
        try:
            self._run("push", *options, "--", self.name, f"{sha}:refs/heads/{branch}")
        except Failed as failed:
            if self.tip(branch) != sha:  # else a racing run pushed it, or only the reply was lost
                raise Failed(push_problem(failed.problem, branch, compare_url)) from failed

    def _run(self, command: str, *args: str) -> str:
        git = self.git if command == "ls-remote" else replace(self.git, timeout=TRANSFER_TIMEOUT)

        def attempt() -> str:
            try:
                return git.run(command, *args)
            except Failed as failed:
                raise Failed(transport_problem(failed.problem)) from failed

        return persistently(attempt)
