"""Makes the commit for a judged patch: by git at a terminal, and in Actions by GitHub, which signs it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from autopr_core.errors.solving import WrongTree
from autopr_core.github.repository import Route
from autopr_core.github.transport import push_problem
from autopr_core.solving.commits import BOT, commit_message
from autopr_core.solving.policy import ABSENT, Touched
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.github.api import GitHub, unless_refused
from autopr_shell.github.remote import Remote
from autopr_shell.objects import contents
from autopr_shell.progress import Progress
from autopr_shell.publishing.patch import Patched
from autopr_shell.publishing.placement import Order


@dataclass(frozen=True)
class Committer:
    order: Order
    git: Git  # a staging area
    patched: Patched
    words: str
    sealed: bool  # so that a later run may replace it

    def made(self, commit: str) -> bool:
        """Whether an earlier run, or a faster one, has made this very commit."""
        return self._describe(commit).startswith(f"{self.patched.tree} {self.patched.parent}\n{self.words}\n")

    def push(self, route: Route, branch: str, base: str, expected: str | None) -> str:
        """Only while the branch is still at `expected`."""
        self.order.report(Progress("create", f"Pushing {branch} to {route.source.name}"))
        remote = Remote.source(self.git, route)
        link = route.compare_url(base, branch)
        try:
            signed = self._by_github(GitHub(route.source), remote) if self.order.trusted else None
        except Failed as failed:
            raise Failed(push_problem(failed.problem, branch, link)) from failed
        commit = signed or self._by_git()
        try:
            remote.push(branch, commit, link, replacing=expected)
        except Failed:
            if not ((tip := remote.obtain(branch)) and self.made(tip)):
                raise
            return tip
        return commit

    def _by_github(self, github: GitHub, remote: Remote) -> str | None:
        """The branch is then moved by git, because the API cannot refuse when it has moved meanwhile."""
        with unless_refused(404, 405):
            blobs = contents(self.git, [file.blob for file in self.patched.files if file.mode != ABSENT])
            entries = [
                _entry(github, file, None if file.mode == ABSENT else next(blobs))
                for file in self.patched.files
            ]
            base_tree = self.git.run("rev-parse", f"{self.patched.parent}^{{tree}}").strip()
            tree = github.request("POST", "/git/trees", {"base_tree": base_tree, "tree": entries}, _sha)
            if tree != self.patched.tree:
                raise Failed(WrongTree(tree[:7], self.patched.tree[:7]))
            commit, author = self._post_commit(github, BOT)
            if self.order.settings.signoff and author != BOT:  # an App's name is known only now
                commit, _ = self._post_commit(github, author)
            remote.fetch_commit(commit)
            if not self._describe(commit).startswith(f"{tree} {self.patched.parent}\n"):
                raise Failed(WrongTree(commit[:7], tree[:7]))
            return commit
        note = "This server has no Git Data API, so the commit is not signed."
        self.order.report(Progress("create", note, warning=True))
        return None

    def _post_commit(self, github: GitHub, signer: Sequence[str]) -> tuple[str, tuple[str, str]]:
        """GitHub signs only a commit that names no author."""
        fields = {
            "message": self._message(signer),
            "tree": self.patched.tree,
            "parents": [self.patched.parent],
        }
        return github.request(
            "POST",
            "/git/commits",
            fields,
            lambda data: (_sha(data), (data["author"]["name"], data["author"]["email"])),
        )

    def _by_git(self) -> str:
        """At a terminal the commit is the user's, if git knows who that is. No configuration is written."""
        git, user = self.git, [self.git.ask("config", f"user.{key}") or "" for key in ("name", "email")]
        if self.order.trusted or not all(user):
            user, parts = list(BOT), zip(("NAME", "EMAIL"), BOT, strict=True)
            env = [(f"GIT_{role}_{part}", value) for part, value in parts for role in ("AUTHOR", "COMMITTER")]
            git = replace(git, env=(*git.env, *env))
        return git.run(
            "commit-tree", "-p", self.patched.parent, self.patched.tree, stdin=self._message(user)
        ).strip()

    def _message(self, signer: Sequence[str]) -> str:
        sealing = self.patched.tree if self.sealed else None
        return commit_message(self.words, signer if self.order.settings.signoff else None, sealing)

    def _describe(self, commit: str) -> str:
        return self.git.run("rev-list", "-1", "--encoding=UTF-8", "--format=%T %P%n%B", commit).partition(
            "\n"
        )[2]


def _entry(github: GitHub, file: Touched, content: bytes | None) -> dict[str, Any]:
    """Text goes inside the tree's own request, since GitHub allows 80 writes a minute."""
    entry = {"path": file.path, "mode": file.old_mode if content is None else file.mode, "type": "blob"}
    if content is None:
        return entry | {"sha": None}
    if content and b"\0" not in content and (text := content.decode(errors="replace")).encode() == content:
        return entry | {"content": text}
    blob = {"content": base64.b64encode(content).decode(), "encoding": "base64"}
    return entry | {"sha": github.request("POST", "/git/blobs", blob, _sha)}


def _sha(data: Any) -> str:
    return bytes.fromhex(data["sha"]).hex()
